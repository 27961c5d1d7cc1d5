"""check_spans.py FILE: checks each line against OTLP's own definition of an export request."""

import base64
import json
import re
import sys

from google.protobuf.json_format import ParseDict  # type: ignore
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

ID_DIGITS = {"traceId": 32, "spanId": 16, "parentSpanId": 16}


def check_members(members: dict[str, object]) -> dict[str, object]:
    """OTLP departs from protobuf's JSON: ids are hex, enums numbers, and keys only camel case."""
    for key, value in members.items():
        assert "_" not in key, key
        assert key not in ("kind", "code") or isinstance(value, int), value
        if key in ID_DIGITS:
            assert isinstance(value, str)
            assert re.fullmatch("[0-9a-f]" * ID_DIGITS[key], value), value
            assert int(value, 16) != 0
            members[key] = base64.b64encode(bytes.fromhex(value)).decode()
    return members


ids = []
with open(sys.argv[1]) as file:
    for line in file:
        members = json.loads(line, object_hook=check_members)
        request = ParseDict(members, ExportTraceServiceRequest())
        for span in request.resource_spans[0].scope_spans[0].spans:
            assert 0 < span.start_time_unix_nano <= span.end_time_unix_nano
            assert len({item.key for item in span.attributes}) == len(span.attributes)
            ids.append(span.span_id)
assert len(set(ids)) == len(ids) > 0
