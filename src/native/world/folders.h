/* What a folder holds, and which is the working one. */
#ifndef NATIVE_WORLD_FOLDERS_H
#define NATIVE_WORLD_FOLDERS_H

#include "native/world/names.h"

bool folder_is_empty(machine *m, row folder);

#endif
