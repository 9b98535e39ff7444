if not have_native
  subdir_done()
endif

subdir('image')
subdir('semantics')
subdir('machine')
subdir('libc')
subdir('merge')
subdir('programs')
