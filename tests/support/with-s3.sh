#!/usr/bin/env bash
# Runs a command beside an S3 server on loopback, which it starts and stops: SeaweedFS, from the PATH or from conda-forge.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/affinage/seaweedfs
PATH=$PATH:$prefix/bin
if ! command -v weed >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "The tests of S3 need SeaweedFS. Put its command weed on the PATH, or install micromamba, which fetches it." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge 'seaweedfs=4' >/dev/null
fi

folder=$(mktemp -d)
stop() {
  kill -KILL $(jobs -p) 2>/dev/null || true
  wait 2>/dev/null
  rm -rf "$folder"
}
trap stop EXIT

read -r -a ports < <(node -e "
  const listen = (done) => { const server = net.createServer().listen(0, '127.0.0.1', () => done(server)).unref(); };
  Promise.all(Array.from({ length: 8 }, () => new Promise(listen)))
    .then((servers) => console.log(servers.map((server) => server.address().port).join(' ')));
")

# The client must find everything here, and nothing in the developer's own files or a metadata service.
unset "${!AWS_@}"
export AWS_ENDPOINT_URL=http://127.0.0.1:${ports[6]} AWS_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true
export AWS_ACCESS_KEY_ID=affinage-test-key AWS_SECRET_ACCESS_KEY=affinage-test-secret
export AWS_CONFIG_FILE=$folder/no-config AWS_SHARED_CREDENTIALS_FILE=$folder/no-credentials
export no_proxy=127.0.0.1${no_proxy:+,$no_proxy}

cat >"$folder/identities.json" <<JSON
{ "identities": [
  { "name": "writer", "actions": ["Admin", "Read", "List", "Write"],
    "credentials": [{ "accessKey": "$AWS_ACCESS_KEY_ID", "secretKey": "$AWS_SECRET_ACCESS_KEY" }] },
  { "name": "reader", "actions": ["Read", "List"],
    "credentials": [{ "accessKey": "affinage-reader-key", "secretKey": "affinage-reader-secret" }] }
] }
JSON

# Each bucket takes a volume of its own, so volumes are many and grow one at a time.
WEED_MASTER_VOLUME_GROWTH_COPY_1=1 env -C "$folder" -u AWS_ACCESS_KEY_ID -u AWS_SECRET_ACCESS_KEY \
  weed server -dir="$folder" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none \
  -master.port="${ports[0]}" -master.port.grpc="${ports[1]}" -master.volumeSizeLimitMB=1024 \
  -volume.port="${ports[2]}" -volume.port.grpc="${ports[3]}" -volume.max=1000 -volume.minFreeSpace=0 \
  -filer -filer.port="${ports[4]}" -filer.port.grpc="${ports[5]}" -filer.localSocket="$folder/filer.socket" \
  -s3 -s3.port="${ports[6]}" -s3.port.grpc="${ports[7]}" -s3.port.iceberg=0 -s3.localSocket="$folder/s3.socket" \
  -s3.config="$folder/identities.json" >"$folder/weed.log" 2>&1 &

is_listening() { (: <"/dev/tcp/127.0.0.1/${ports[6]}") 2>/dev/null; }
for _ in $(seq 600); do
  if is_listening || [ -z "$(jobs -pr)" ]; then break; fi
  sleep 0.1
done
if ! is_listening; then
  tail "$folder/weed.log" >&2
  echo "SeaweedFS did not start" >&2
  exit 1
fi

"$@"
