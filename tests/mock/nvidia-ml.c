// libnvidia-ml.so.1 for the card of card.c, which draws 123 W and is held back by its power cap and
// by heat. Like many laptops' cards, it gives no power limit.
//
//   MOCK_BUSY     the percentage of the time that another program has it
//   MOCK_NVML     the status of nvmlInit
//   MOCK_FIELD    the status of the instant power. The mean of the last second is 99 W.
#include <string.h>

#include "tests/mock/mock.h"

enum { NOT_SUPPORTED = 3, NOT_FOUND = 6 };

SUCCEEDS(nvmlShutdown)

int nvmlInit_v2(void) {
    return setting("MOCK_NVML", 0);
}

int nvmlDeviceGetHandleByUUID(const char *uuid) {
    return strcmp(uuid, "GPU-00010203-0405-0607-0809-0a0b0c0d0e0f") == 0 ? 0 : NOT_FOUND;
}

int nvmlDeviceGetEnforcedPowerLimit(void) {
    return NOT_SUPPORTED;
}

int nvmlDeviceGetTemperature(UNUSED void *device, UNUSED int sensor, unsigned *celsius) {
    *celsius = 71;
    return 0;
}

int nvmlDeviceGetFieldValues(UNUSED void *device, UNUSED int count, unsigned field[10]) {
    field[7] = setting("MOCK_FIELD", 0);
    field[8] = field[0] == 186 ? 123000 : 0;
    return 0;
}

#define GIVES(name, type, value)                                                                   \
    int name(UNUSED void *device, type out[]) {                                                    \
        out[0] = (value);                                                                          \
        return 0;                                                                                  \
    }

GIVES(nvmlDeviceGetPowerUsage, unsigned, 99000)
GIVES(nvmlDeviceGetUtilizationRates, unsigned, setting("MOCK_BUSY", 0))
GIVES(nvmlDeviceGetMaxPcieLinkGeneration, unsigned, 4)
GIVES(nvmlDeviceGetCurrPcieLinkWidth, unsigned, 16)
GIVES(nvmlDeviceGetCurrentClocksThrottleReasons, unsigned long long, 0x4 | 0x20)
