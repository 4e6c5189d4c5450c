#!/usr/bin/env bash
# Sends generated requests to the server at BACKWIND_URL, which must be a disposable one, and fails
# on a server error, a hang, or an answer that the OpenAPI document does not describe.
# usage: bench/service/schemathesis.sh [EXAMPLES_FOR_EACH_ROUTE [SEED]]
set -euo pipefail
url=${BACKWIND_URL:?the address of a server to test}
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

# Most requests get the id of a finished job, and so go further than a 404.
job=$(curl --silent --fail --header 'Prefer: wait=60' --header 'Content-Type: application/json' --data '{
  "sensitivity": {"x": [[1], [2]]}, "observations": {"values": [1, 2], "sd": 1},
  "priors": {"x": {"distribution": "normal", "mean": 0, "sd": 1}}}' "$url/v1/inversions" |
  python3 -c 'import json, sys; print(json.load(sys.stdin)["id"])')
cat >schemathesis.toml <<EOF
[[operations]]
include-path-regex = "^/v1/inversions/[{]id[}]/"
parameters = { id = "$job" }
EOF

schemathesis run "$url/v3/api-docs" --seed "${2:-1}" --max-examples "${1:-100}" --phases examples,fuzzing \
  --checks not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance \
  --request-timeout 70 --generation-database none --suppress-health-check all --warnings off --no-color
