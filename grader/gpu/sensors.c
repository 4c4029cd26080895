#include "grader/gpu/sensors.h"

#include <dlfcn.h>
#include <math.h>

#include "common/text.h"
#include "grader/gpu/symbols.h"

enum { NVML_SUCCESS, CORE_TEMPERATURE = 0, FIELD_POWER_INSTANT = 186 };

struct sensors {
    void *library;
    void *device;
};

// Bits of nvmlClocksThrottleReasons. Those left out are "idle", and finer causes of a hardware
// slowdown.
static const struct {
    unsigned long long bits;
    const char *name;
} reasons[] = {
    {0x004, "power cap"},  {0x060, "thermal"},       {0x008, "hardware slowdown"},
    {0x010, "sync boost"}, {0x102, "clock setting"},
};

// Looks up one NVML function. `function` is the address of the function pointer to set.
static bool look_up(void *function, const struct sensors *sensors, const char *name) {
    return sensors &&
           !symbols_look_up(function, sensors->library, (const struct symbol[]){{0, name}, {0}});
}

struct sensors *sensors_open(const struct gpu_facts *facts) {
    const char *id = facts->uuid;
    g_autofree char *uuid =
        g_strdup_printf("GPU-%.8s-%.4s-%.4s-%.4s-%s", id, id + 8, id + 12, id + 16, id + 20);
    struct sensors sensors = {.library = dlopen("libnvidia-ml.so.1", RTLD_NOW)};
    int (*start)(void);
    int (*find)(const char *uuid, void **device);
    const bool found = sensors.library && look_up(&start, &sensors, "nvmlInit_v2") &&
                       look_up(&find, &sensors, "nvmlDeviceGetHandleByUUID") &&
                       start() == NVML_SUCCESS && find(uuid, &sensors.device) == NVML_SUCCESS;
    return found ? g_memdup2(&sensors, sizeof sensors) : NULL;
}

void sensors_close(struct sensors *sensors) {
    int (*stop)(void);
    if (look_up(&stop, sensors, "nvmlShutdown"))
        stop();
    g_free(sensors);
}

// Calls the NVML function `name`, and returns the first of its one or two numbers, or NAN.
static double read_number(const struct sensors *sensors, const char *name) {
    int (*read)(void *device, unsigned *values);
    unsigned values[2];
    const bool known =
        look_up(&read, sensors, name) && read(sensors->device, values) == NVML_SUCCESS;
    return known ? (double)values[0] : NAN;
}

// Returns the power at this instant, if NVML gives it. The fallback, nvmlDeviceGetPowerUsage, gives
// the last second's mean on recent cards, which lags behind the load.
static double read_power_mw(const struct sensors *sensors) {
    struct {
        unsigned id, scope;
        long long time_us, latency_us;
        int type, status;
        unsigned value, rest_of_value;
    } field = {.id = FIELD_POWER_INSTANT}; // nvmlFieldValue_t
    int (*read)(void *device, int count, void *fields);
    const bool known = look_up(&read, sensors, "nvmlDeviceGetFieldValues") &&
                       read(sensors->device, 1, &field) == NVML_SUCCESS &&
                       field.status == NVML_SUCCESS;
    return known ? (double)field.value : read_number(sensors, "nvmlDeviceGetPowerUsage");
}

static double read_temperature(const struct sensors *sensors) {
    int (*read)(void *device, int sensor, unsigned *value);
    unsigned value;
    const bool known = look_up(&read, sensors, "nvmlDeviceGetTemperature") &&
                       read(sensors->device, CORE_TEMPERATURE, &value) == NVML_SUCCESS;
    return known ? (double)value : NAN;
}

static void read_throttling(char *out, size_t out_bytes, const struct sensors *sensors) {
    int (*read)(void *device, unsigned long long *bits);
    unsigned long long bits;
    if (!look_up(&read, sensors, "nvmlDeviceGetCurrentClocksThrottleReasons") ||
        read(sensors->device, &bits) != NVML_SUCCESS)
        return;
    g_autoptr(GString) names = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
        if (bits & reasons[i].bits)
            text_add_item(names, "+", "%s", reasons[i].name);
    g_strlcpy(out, names->len ? names->str : "none", out_bytes);
}

struct sensor_reading sensors_read(const struct sensors *sensors) {
    struct sensor_reading reading = {
        .power_w = read_power_mw(sensors) / 1e3,
        .power_limit_w = read_number(sensors, "nvmlDeviceGetEnforcedPowerLimit") / 1e3,
        .temperature_c = read_temperature(sensors),
        .busy_percent = read_number(sensors, "nvmlDeviceGetUtilizationRates"),
        .link_generation = read_number(sensors, "nvmlDeviceGetMaxPcieLinkGeneration"),
        .link_lanes = read_number(sensors, "nvmlDeviceGetCurrPcieLinkWidth"),
    };
    read_throttling(reading.throttled_by, sizeof reading.throttled_by, sensors);
    return reading;
}
