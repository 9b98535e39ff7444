/* The command in a process of its own. guest.c is its other way in. */
#include "cli/command.h"

int main(int argc, char **argv) { return command_main(argc, argv); }
