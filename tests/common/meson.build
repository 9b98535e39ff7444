failing_malloc_dep = declare_dependency(
  sources: files('failing_malloc.c'),
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free')
