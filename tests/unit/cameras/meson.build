unit_tests = ['names', 'jpeg_stream']
unit_sources = files('../../../operators/sources/jpeg_stream.c')
