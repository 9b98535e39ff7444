/* The symexe command: a thin client of the public API, for people who have compiled code. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

int command_main(int argc, char **argv);

#endif
