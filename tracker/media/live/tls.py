"""Checking the certificates of HTTPS and RTSPS streams."""

import ssl

import certifi


def tls_options(verify: bool) -> dict[str, str]:
    """For FFmpeg, whose wheels for Linux do not know where the system keeps its authorities."""
    return {"tls_verify": "1", "ca_file": _authorities()} if verify else {"tls_verify": "0"}


def tls_context(verify: bool) -> ssl.SSLContext:
    """The same for Python's own connections."""
    context = ssl.create_default_context()
    context.load_verify_locations(_authorities())
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _authorities() -> str:
    return ssl.get_default_verify_paths().cafile or certifi.where()
