import os

print("configured" if os.environ.get("API_KEY") else "not configured")
