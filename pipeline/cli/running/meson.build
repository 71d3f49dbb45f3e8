cli_sources += files('runner.c', 'report.c', 'signals.c', 'test_alert.c', 'watch_config.c')
