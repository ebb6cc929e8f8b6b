"""The sending process: it words the news, and takes it to Apprise's services and to webhooks."""
