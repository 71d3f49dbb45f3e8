#!/usr/bin/env bash
# build-deb.sh BUILD_FOLDER OUTPUT_FOLDER: packages a build that was configured with --prefix=/usr.
set -euo pipefail
umask 022
build=$(realpath "$1")
output=$(realpath "$2")
work=$build/deb
root=$work/debian/vigil
rm -rf "$work"
mkdir -p "$root/DEBIAN"
meson install -C "$build" --destdir "$root" --strip --quiet --no-rebuild
version=$("$build/vigil" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
gzip -9n "$root/usr/share/man/man1/vigil.1"
mv "$root/usr/share/doc/vigil/"{LICENSE,copyright}
if compgen -G "$root/usr/lib/*/vigil-1/plates/libonnxruntime*" >/dev/null; then
    printf '\nlibonnxruntime is Copyright (c) Microsoft Corporation, under the same terms.\n' \
        >>"$root/usr/share/doc/vigil/copyright"
fi

# dpkg-shlibdeps names the package of each library that we link; it expects to be in a source tree.
echo 'Source: vigil' >"$work/debian/control"
mapfile -t binaries < <(find "$root/usr" -type f \( -name '*.so*' -o -path '*/bin/*' \))
linked=$(cd "$work" && dpkg-shlibdeps -O --ignore-missing-info --warnings=0 "${binaries[@]}" |
    sed 's/^shlibs:Depends=//')

cat >"$root/DEBIAN/control" <<END
Package: vigil
Version: $version
Architecture: $architecture
Maintainer: The Vigil authors
Installed-Size: $(du -sk "$root" | cut -f 1)
Depends: $linked, adduser, ca-certificates, glib-networking, procps, shared-mime-info, tzdata,
 gstreamer1.0-plugins-base, gstreamer1.0-plugins-good, gstreamer1.0-plugins-bad, gstreamer1.0-libav
Suggests: meson, libcmocka-dev
Section: video
Priority: optional
Description: licence plate reader and camera-frame pipeline
 Vigil reads licence plates in cameras, videos and photos, matches them against
 watchlists, and sends alerts to webhooks, MQTT and programs.
END
echo /etc/vigil/vigil.yaml >"$root/DEBIAN/conffiles"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
install -m 755 "$(dirname "$0")"/{postinst,prerm} "$root/DEBIAN"
dpkg-deb --root-owner-group --build "$root" "$output/vigil_${version}_$architecture.deb"
