"""usage: check-otlp.py <file>...

Parse OTLP/JSON under the official schema, and print the number of spans.

Protobuf's parser also takes three things that OTLP forbids: ids in base64,
enums by name and keys in snake_case. Those are checked apart.
"""

import base64
import json
import re
import sys
from typing import Any

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
)

ID_DIGITS = {"traceId": 32, "spanId": 16, "parentSpanId": 16}
ENUMS = {"kind", "code"}


def check_object(members: dict[str, Any]) -> dict[str, Any]:
    """Check one JSON object, and spell its ids as protobuf does."""
    for key, value in members.items():
        if not re.fullmatch("[a-z][A-Za-z0-9]*", key):
            sys.exit(f"the key {key} is not lowerCamelCase")
        if key in ENUMS and not isinstance(value, int):
            sys.exit(f"the enum {key} is not an integer")
        if (key.endswith("UnixNano") or key == "intValue") and not isinstance(value, str):
            sys.exit(f"the 64-bit {key} is not a string")
        if key in ID_DIGITS:
            if not re.fullmatch(f"[0-9a-f]{{{ID_DIGITS[key]}}}", value):
                sys.exit(f"the id {key} is not hex")
            members[key] = base64.b64encode(bytes.fromhex(value)).decode()
    return members


def count_spans(path: str) -> int:
    with open(path, encoding="utf-8") as file:
        document = json.load(file, object_hook=check_object)
    request = json_format.ParseDict(document, ExportTraceServiceRequest())
    return sum(
        len(scope.spans)
        for resource in request.resource_spans
        for scope in resource.scope_spans
    )


print(sum(count_spans(path) for path in sys.argv[1:]))
