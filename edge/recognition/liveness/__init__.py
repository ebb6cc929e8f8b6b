"""Presentation attack detection: is this a face, or a picture of one?"""
