#!/bin/sh
# man-page.sh VIGIL: writes the manual page from the command's own help, so the two never differ.
set -eu
vigil=$1
verbatim() {
    echo .nf
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\\&&/" -e 's/…/.../g'
    echo .fi
}

cat <<END
.TH VIGIL 1 "" "$("$vigil" --version)"
.SH NAME
vigil \- read licence plates in cameras, videos and photos, and alert on listed ones
.SH SYNOPSIS
.B vigil
.I COMMAND
.RI [ OPTION ...]\ [ ARGUMENT ...]
.SH COMMANDS
END
for command in $("$vigil" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    echo ".SS vigil $command"
    "$vigil" "$command" --help | sed '/^Help Options:/,/^$/d' | verbatim
done
cat <<'END'
.SH EXIT STATUS
0 when done, 1 if some input failed or a test differed, 2 for wrong usage or a wrong config.
.SH SIGNALS
SIGINT and SIGTERM close open visits and flush the sinks. SIGHUP reloads the config.
.SH ENVIRONMENT
.TP
.B VIGIL_PLUGIN_PATH
Folders of plugins, separated by colons.
.SH SEE ALSO
The manual, in share/doc/vigil under the installation prefix.
END
