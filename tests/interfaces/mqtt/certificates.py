"""Certificates as an owner makes them at home."""

import subprocess


def issue(folder, name, signer=None, address=None):
    command = ["openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", f"/CN={name}"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
    if signer:
        command += ["-CA", f"{signer}.pem", "-CAkey", f"{signer}.key"]
    if address:
        command += ["-addext", f"subjectAltName=IP:{address}"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
