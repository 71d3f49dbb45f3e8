#!/bin/sh
# install-config.sh FILE FOLDER: installs the service's config, but never over one that is there.
set -eu
target=${DESTDIR:-}$2/vigil.yaml
[ -e "$target" ] || install -D -m 644 "$1" "$target"
