"""collector.py ANSWER...: an OTLP receiver on loopback.

It writes its port to the file port, a line to requests for each request, and the bodies that it
accepts to accepted. Each request gets the next answer, and the last answer stays: a status,
STATUS:SECONDS to add Retry-After, partial, or silence. With key.pem and cert.pem, it speaks TLS.
"""

import gzip
import json
import os
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

answers = sys.argv[1:]


class Receiver(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        request = {
            "path": self.path,
            "time": time.monotonic(),
            "headers": {name.lower(): value for name, value in self.headers.items()},
            "body": json.loads(body),
        }
        with open("requests", "a") as log:
            print(json.dumps(request), file=log)
        if answer == "silence":
            threading.Event().wait()
        if answer == "200":
            with open("accepted", "ab") as accepted:
                accepted.write(body)
        self.reply(answer)

    def reply(self, answer: str) -> None:
        status, _, delay = answer.replace("partial", "200").partition(":")
        reply: dict[str, object] = {} if status == "200" else {"message": "not today"}
        if answer == "partial":
            reply["partialSuccess"] = {"rejectedSpans": "1", "errorMessage": "too old"}
        text = json.dumps(reply).encode()
        self.send_response_only(int(status))
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        if delay:
            self.send_header("Retry-After", delay)
        self.end_headers()
        self.wfile.write(text)


server = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
if os.path.exists("key.pem"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
with open("port", "w") as file:
    print(server.server_port, file=file)
server.serve_forever()
