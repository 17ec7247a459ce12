"""A self-signed certificate for a loopback server."""

import ssl
import subprocess


def tls_for(host, folder):
    """The server's context, and the certificate's file for a client to trust. It needs openssl."""
    key, certificate = folder / "key.pem", folder / "cert.pem"
    request = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={host}"
    kind = "IP" if host[0].isdigit() else "DNS"
    files = ["-addext", f"subjectAltName={kind}:{host}", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return tls, certificate
