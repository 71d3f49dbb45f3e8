install_subdir('../configs', install_dir: get_option('datadir') / 'vigil')
install_subdir('../docs', install_dir: get_option('datadir') / 'doc' / 'vigil')
install_data('../README.md', '../CHANGELOG.md', '../LICENSE',
  install_dir: get_option('datadir') / 'doc' / 'vigil',
)
install_data('completion.bash',
  rename: 'vigil',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)

# Meson makes this /etc for the prefix /usr, and PREFIX/etc for any other.
config_dir = get_option('prefix') / get_option('sysconfdir') / 'vigil'
configure_file(
  input: 'vigil.service.in',
  output: 'vigil.service',
  configuration: {'BINDIR': get_option('prefix') / get_option('bindir'), 'CONFIG_DIR': config_dir},
  install_dir: 'lib' / 'systemd' / 'system',
)
install_data('sysusers.conf', rename: 'vigil.conf', install_dir: 'lib' / 'sysusers.d')
meson.add_install_script('install-config.sh', files('vigil.yaml'), config_dir)

if meson.can_run_host_binaries()
  custom_target('man-page',
    output: 'vigil.1',
    command: [find_program('man-page.sh'), vigil],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
