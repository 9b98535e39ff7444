#include "cli/report.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli/complain.h"

int start_report_program(const char *folder)
{
    static const char name[] = "symexe-report";
    char path[PATH_MAX + sizeof name] = "";
    char *slash = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') : NULL;
    memcpy(slash ? slash + 1 : path, name, sizeof name);
    execlp(path, path, folder, (char *)NULL);
    complain("cannot start %s, which is built only where cJSON is installed: %s", path,
             strerror(errno));
    return EXIT_ERROR;
}
