# What ./dev needs on Debian 12, and how it gets what is missing. Downloads go to .deps/.

BUILD_PACKAGES=(
    libc6-dev meson ninja-build pkg-config ca-certificates curl tzdata shared-mime-info
    libglib2.0-dev libglib2.0-dev-bin libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
    gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-libav
    libjpeg62-turbo-dev libexif-dev libyuv-dev libsqlite3-dev libyaml-dev libjansson-dev libcsv-dev
    libxml2-dev libxxhash-dev libzstd-dev libcurl4-openssl-dev libsoup-3.0-dev glib-networking
    libmosquitto-dev libnats-dev libssl-dev
)
TEST_PACKAGES=(
    libcmocka-dev g++ git python3-pytest python3-pil ffmpeg chromium chromium-sandbox chromium-driver python3-selenium
    python3-gi gir1.2-gst-rtsp-server-1.0 openssl gstreamer1.0-tools
    gstreamer1.0-plugins-ugly libgstrtspserver-1.0-dev mosquitto mosquitto-clients nats-server
)
CLANG=22
LINT_PACKAGES=("clang-format-$CLANG" "clang-tidy-$CLANG")
CLANG_PACKAGES=("clang-$CLANG" "libclang-rt-$CLANG-dev")
BENCH_PACKAGES=(fonts-dejavu-extra exiv2 libimage-exiftool-perl)

DEPS=$PWD/.deps
RUFF_VERSION=0.16.9
MYPY_VERSION=2.3.0

as_root() {
    if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

need_packages() {
    command -v dpkg-query >/dev/null || return 0 # elsewhere, Meson names what is missing
    local installed missing
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
    mapfile -t missing < <(printf '%s\n' "$@" | grep -vxFf <(echo "$installed"))
    [[ ${#missing[@]} -gt 0 ]] || return 0
    echo "Installing with apt: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian 12's own GCC is too old, but it has a Clang that will do.
need_compiler() {
    if [[ -n ${CC:-} ]] || (($(cc -dumpversion 2>/dev/null | cut -d . -f 1) + 0 >= 16)); then return 0; fi
    need_packages "${CLANG_PACKAGES[@]}"
    export CC=clang-$CLANG
}

find_conda() {
    command -v micromamba || command -v mamba || command -v conda
}

# conda_create FOLDER SPEC...
conda_create() {
    "$(find_conda)" create --yes --quiet --prefix "$1" --override-channels -c conda-forge "${@:2}" >&2 ||
        { echo "$(find_conda) could not install ${*:2} from conda-forge" >&2 && return 1; }
}

# Unpacks Microsoft's release archive into FOLDER.
download_onnxruntime() {
    local version=1.26.0 platform hash
    case $(uname -m) in
    x86_64) platform=x64 hash=1254da24fb389cf39dc0ff3451ab48301740ffbfcbaf646849df92f80ee92c57 ;;
    aarch64) platform=aarch64 hash=34ff1c2d0f12e2cf3d33a0c5f82e39792e1d581fbd6968fd7c30d173654be01a ;;
    *) echo "ONNX Runtime has no release for $(uname -m); install it yourself" >&2 && return 1 ;;
    esac
    rm -rf "$1" && mkdir -p "$1"
    curl --fail --location --silent --show-error --output "$1/release.tgz" \
        "https://github.com/microsoft/onnxruntime/releases/download/v$version/onnxruntime-linux-$platform-$version.tgz"
    sha256sum --check --quiet <<<"$hash  $1/release.tgz"
    tar -xzf "$1/release.tgz" -C "$1" --strip-components 1
}

# conda-forge's recent builds need a newer libstdc++ than Debian 12's own. A package can't count on
# one, and nor can a machine with no recent GCC.
needs_portable_runtime() {
    [[ -n ${PORTABLE:-} ]] || ! grep -q CXXABI_1.3.15 "$("${CC:-cc}" -print-file-name=libstdc++.so.6)"
}

# Sets ONNXRUNTIME_DIR, which is empty where the system has a copy.
need_onnxruntime() {
    ONNXRUNTIME_DIR=
    if pkg-config --atleast-version 1.20 libonnxruntime; then return 0; fi
    local versions='>=1.24'
    ONNXRUNTIME_DIR=$DEPS/onnxruntime
    if needs_portable_runtime; then versions='=1.20.1' ONNXRUNTIME_DIR+=-portable; fi
    [[ ! -f $ONNXRUNTIME_DIR/lib/libonnxruntime.so.1 ]] || return 0

    echo "Installing ONNX Runtime in .deps/" >&2
    local download=$DEPS/onnxruntime-download
    rm -rf "$download"
    if ! find_conda >/dev/null || ! conda_create "$download" "onnxruntime-cpp$versions=*cpu"; then
        download_onnxruntime "$download"
    fi
    # Only this one library, so that the system's libstdc++ serves the whole process.
    mkdir -p "$ONNXRUNTIME_DIR"/{include,lib}
    find "$download/include" -name '*.h' -exec cp {} "$ONNXRUNTIME_DIR/include" \;
    cp -L "$download/lib/libonnxruntime.so.1" "$ONNXRUNTIME_DIR/lib"
    rm -rf "$download"
}

# Puts fixed versions of ruff and mypy on PATH; Debian 12 has no ruff.
need_python_linters() {
    local folder=$DEPS/linters-$RUFF_VERSION-$MYPY_VERSION
    if [[ ! -x $folder/bin/mypy ]]; then
        echo "Installing ruff and mypy in .deps/" >&2
        if find_conda >/dev/null; then
            conda_create "$folder" "ruff=$RUFF_VERSION" "mypy=$MYPY_VERSION"
        else
            need_packages python3-venv
            /usr/bin/python3 -m venv "$folder"
            "$folder/bin/pip" install --quiet "ruff==$RUFF_VERSION" "mypy==$MYPY_VERSION"
        fi
    fi
    PATH=$folder/bin:$PATH
}
