// A driver that only describes itself. -D sets VERSION, and the code that INIT returns.
#include <stddef.h>
#include <string.h>

#ifdef VERSION
int cuDriverGetVersion(int *version) { return *version = VERSION, 0; }
int cuInit(unsigned flags) { return INIT; }
int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceGet(int *device, int index) { return *device = index, 0; }
int cuDeviceGetName(char *name, int room, int device) { return strncpy(name, "Tesla V100", room), 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { return *bytes = (size_t)1 << 30, 0; }

enum { CAPABILITY_MAJOR = 75 };
int cuDeviceGetAttribute(int *value, int which, int device) { return *value = which == CAPABILITY_MAJOR ? 7 : 0, 0; }
#endif
