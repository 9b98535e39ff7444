if not have_native
  subdir_done()
endif

subdir('image')
subdir('x86_64')
subdir('executor')
subdir('machine')
subdir('libc')
subdir('merge')
subdir('programs')
subdir('loops')
