library_sources += files('binding.c', 'catch2.c', 'check.c', 'googletest.c', 'message.c',
                         'others.c', 'site.c', 'streams.c', 'unity.c')
