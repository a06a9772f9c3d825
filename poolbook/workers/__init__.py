"""Worker processes that run untrusted user code with time and memory limits."""
