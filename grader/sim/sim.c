// Implements the interface of device.h with the simulator.
#include "grader/sim/sim.h"

#include "common/occupancy.h"
#include "common/rounding.h"
#include "grader/sim/history.h"
#include "grader/sim/inspect.h"
#include "grader/sim/isa/bulk.h"
#include "grader/sim/memory/doubt.h"
#include "grader/sim/module.h"
#include "grader/sim/outside_work.h"
#include "grader/sim/partial.h"
#include "grader/sim/sample/sample.h"

enum { CODE_LIMIT_BYTES = 256 << 20, SHARED_LIMIT_BYTES = 16 << 20, WORKSPACE_BYTES = 64 };

// A fill of device memory, and the version that it left. On that version, it would change nothing.
struct fill {
    device_address address;
    uint64_t size_bytes, version;
    uint8_t byte;
};

struct sim {
    struct device device;
    struct sim_options options;
    struct heap heap;
    GPtrArray *modules;
    enum device_status lost; // the error that made the device unusable; DEVICE_OK until then
    uint64_t budget;
    struct clock_pace pace; // of the next launch
    struct history history;
    bool is_whole_program, is_incomplete;
    struct fill last_fill;
    size_t code_bytes;
};

static struct sim *sim_of(struct device *device) {
    return (struct sim *)device;
}

static enum device_status refuse_call(struct sim *sim, enum device_status status,
                                      const char *problem) {
    if (sim->lost)
        return sim->lost;
    text_copy(sim->device.problem, sizeof sim->device.problem, problem);
    if (status == DEVICE_KIT_LIMIT)
        sim->lost = status;
    return status;
}

// Lets a whole program go on although its memory is incomplete. Nothing can be checked after that.
static void give_up(struct sim *sim, enum sim_shortage shortage) {
    if (sim->is_incomplete || !sim->is_whole_program)
        return;
    sim->is_incomplete = true;
    sim->history.silent.kernel = NULL;
    repeats_clear(&sim->history.past);
    heap_stop_checking(&sim->heap);
    sim->options.observer.gave_up(sim->options.observer.context, shortage);
}

static enum device_status load(void **module, struct device *device,
                               const struct device_code *code) {
    struct sim *sim = sim_of(device);
    if (sim->lost || !(*module = module_load(code->ptx, &sim->heap)))
        return refuse_call(sim, DEVICE_OUT_OF_MEMORY,
                           "the program's variables do not fit in memory");
    g_ptr_array_add(sim->modules, *module);
    return DEVICE_OK;
}

static enum device_status find_kernel(void **kernel, struct device *device, void *module,
                                      const char *name) {
    if (!(*kernel = module_kernel(module, name)))
        return refuse_call(sim_of(device), DEVICE_NOT_FOUND, "there is no such kernel");
    return sim_of(device)->lost;
}

static enum device_status find_variable(device_address *address, size_t *size_bytes,
                                        struct device *device, void *handle, const char *name) {
    const struct module *module = handle;
    for (guint i = 0; i < module->ptx->variables->len; i++) {
        const struct ptx_variable *variable = module->ptx->variables->pdata[i];
        if (strcmp(variable->name, name) == 0 && (*address = module_address(module, variable))) {
            *size_bytes = variable->size_bytes;
            return sim_of(device)->lost;
        }
    }
    return refuse_call(sim_of(device), DEVICE_NOT_FOUND, "there is no such variable");
}

static enum device_status allocate(device_address *address, struct device *device,
                                   size_t size_bytes, enum memory_kind kind, const char *label) {
    struct sim *sim = sim_of(device);
    const enum owner owner = kind == MEMORY_DEVICE ? OWNER_DEVICE : OWNER_HOST;
    const struct allocation *made =
        sim->lost ? NULL : heap_allocate(&sim->heap, size_bytes, owner, label);
    if (!made)
        return refuse_call(sim, DEVICE_OUT_OF_MEMORY, "the simulator's memory is used up");
    if (made->is_excess)
        give_up(sim, SHORTAGE_OF_MEMORY);
    *address = made->address;
    return DEVICE_OK;
}

struct range {
    struct allocation *allocation;
    uint64_t offset;
    uint8_t *bytes;
    size_t size_bytes; // less than was asked for, if the allocation is folded
};

static bool find_range(struct range *range, struct device *device, device_address address,
                       size_t size_bytes) {
    const struct sim *sim = sim_of(device);
    range->allocation = sim->lost ? NULL : heap_find(&sim->heap, address, size_bytes);
    if (!range->allocation)
        return false;
    const uint64_t mask = range->allocation->offset_mask;
    range->offset = (address - range->allocation->address) & mask;
    range->size_bytes = size_bytes ? MIN(size_bytes - 1, mask - range->offset) + 1 : 0;
    range->bytes = range->allocation->bytes + range->offset;
    return true;
}

static enum device_status refuse_range(struct device *device) {
    return refuse_call(sim_of(device), DEVICE_INVALID_VALUE, "the range is not in one allocation");
}

static enum device_status release(struct device *device, device_address address) {
    struct range range;
    if (!find_range(&range, device, address, 0) || range.offset)
        return refuse_range(device);
    heap_release(&sim_of(device)->heap, range.allocation);
    return DEVICE_OK;
}

static enum device_status set_bytes(struct device *device, device_address address, uint8_t byte,
                                    size_t size_bytes, bool is_written) {
    struct range range;
    if (!find_range(&range, device, address, size_bytes))
        return refuse_range(device);
    memset(range.bytes, byte, range.size_bytes);
    allocation_mark(range.allocation, range.offset, size_bytes, is_written);
    range.allocation->written_bytes += size_bytes;
    return DEVICE_OK;
}

static enum device_status poison(struct device *device, device_address address, size_t size_bytes) {
    return set_bytes(device, address, 0xff, size_bytes, false);
}

static void report_move(struct device *device, uint64_t read_bytes, uint64_t written_bytes) {
    const struct sim_observer *observer = &sim_of(device)->options.observer;
    if (observer->moved)
        observer->moved(observer->context, read_bytes, written_bytes);
}

static enum device_status fill(struct device *device, device_address address, uint8_t byte,
                               size_t size_bytes) {
    struct sim *sim = sim_of(device);
    report_move(device, 0, size_bytes);
    const struct allocation *target = heap_find(&sim->heap, address, size_bytes);
    if (!target || target->owner == OWNER_HOST || !sim->is_whole_program)
        return set_bytes(device, address, byte, size_bytes, true);
    const struct fill *last = &sim->last_fill;
    if (last->address == address && last->size_bytes == size_bytes && last->byte == byte &&
        last->version == target->version)
        return sim->lost;
    const enum device_status status = set_bytes(device, address, byte, size_bytes, true);
    sim->last_fill = (struct fill){address, size_bytes, target->version, byte};
    return status;
}

static enum device_status copy_bytes(struct device *device, device_address to, device_address from,
                                     size_t size_bytes) {
    struct range target, source;
    if (!find_range(&target, device, to, size_bytes) ||
        !find_range(&source, device, from, size_bytes))
        return refuse_range(device);
    history_copy(&sim_of(device)->history, target.allocation, target.offset, source.allocation,
                 source.offset, MIN(target.size_bytes, source.size_bytes));
    allocation_copy(target.allocation, target.offset, source.allocation, source.offset,
                    MIN(target.size_bytes, source.size_bytes));
    if (allocation_is_folded(source.allocation) || allocation_is_folded(target.allocation))
        allocation_mark(target.allocation, target.offset, size_bytes, false);
    source.allocation->read_bytes += size_bytes;
    target.allocation->written_bytes += size_bytes;
    return DEVICE_OK;
}

static enum device_status copy(struct device *device, device_address to, device_address from,
                               size_t size_bytes) {
    report_move(device, size_bytes, size_bytes);
    return copy_bytes(device, to, from, size_bytes);
}

static enum device_status upload(struct device *device, device_address to, const void *from,
                                 size_t size_bytes) {
    struct range range;
    if (!find_range(&range, device, to, size_bytes))
        return refuse_range(device);
    if (size_bytes)
        memmove(range.bytes, from, range.size_bytes);
    allocation_mark(range.allocation, range.offset, size_bytes, true);
    range.allocation->written_bytes += size_bytes;
    return DEVICE_OK;
}

static enum device_status download(void *to, struct device *device, device_address from,
                                   size_t size_bytes) {
    struct range range;
    if (!find_range(&range, device, from, size_bytes))
        return refuse_range(device);
    if (size_bytes)
        memmove(to, range.bytes, range.size_bytes);
    history_show_host(&sim_of(device)->history,
                      doubt_in_range(range.allocation, range.offset, range.size_bytes));
    return DEVICE_OK;
}

static enum device_status move_rows(struct device *device, const struct device_rows *rows) {
    const uint64_t width_bytes = rows->width_bytes, size_bytes = width_bytes * rows->height;
    if (!rows->from_host)
        report_move(device, rows->from ? size_bytes : 0, size_bytes);
    enum device_status status = DEVICE_OK;
    for (uint64_t row = 0; row < rows->height && !status; row++) {
        const device_address to = rows->to + row * rows->to_pitch_bytes;
        const uint64_t offset = row * rows->from_pitch_bytes;
        if (rows->from)
            status = copy_bytes(device, to, rows->from + offset, width_bytes);
        else if (rows->from_host)
            status = upload(device, to, (const char *)rows->from_host + offset, width_bytes);
        else
            status = set_bytes(device, to, rows->byte, width_bytes, true);
    }
    return status;
}

static enum device_status build(struct sim *sim, struct kernel *kernel) {
    if (kernel->program || sim->lost)
        return sim->lost;
    kernel->program =
        decode_program(kernel->module, kernel->source, CODE_LIMIT_BYTES - sim->code_bytes);
    if (!kernel->program)
        return refuse_call(sim, DEVICE_KIT_LIMIT, "the kernels are too long for the simulator");
    sim->code_bytes += kernel->program->size_bytes;
    return DEVICE_OK;
}

static bool has_valid_clusters(const struct device_launch *request) {
    const double blocks = dimensions_size(request->cluster);
    bool is_valid = blocks <= CLUSTER_MAX_BLOCKS;
    for (int axis = 0; axis < 3; axis++)
        is_valid &= blocks > 0 ? request->grid[axis] % request->cluster[axis] == 0
                               : !request->cluster[axis];
    return is_valid;
}

static enum device_status check_shape(struct sim *sim, struct launch *launch) {
    const struct device_launch *request = launch->request;
    const struct sim_program *program = launch->program;
    const double threads = dimensions_size(request->block), blocks = dimensions_size(request->grid);
    const uint64_t shared_end = (uint64_t)program->dynamic_shared_offset + request->shared_bytes;
    if (threads < 1 || threads > BLOCK_MAX_THREADS || blocks < 1 || blocks >= 0x1p63 ||
        !has_valid_clusters(request) ||
        request->params_bytes < program->kernel->kernel.params_bytes)
        return refuse_call(sim, DEVICE_INVALID_VALUE,
                           "the launch's shape or arguments are invalid");
    const uint64_t shared_bytes = (uint64_t)program->static_shared_bytes + request->shared_bytes;
    const struct card *card = &sim->options.card;
    if (shared_bytes > (uint64_t)card->block_max_shared_bytes || shared_end > SHARED_LIMIT_BYTES)
        return refuse_call(sim, DEVICE_INVALID_VALUE,
                           "a block asks for more shared memory than the card has");
    launch->block_threads = (uint32_t)threads;
    launch->end_block = launch->block_count = launch_block_count(request);
    launch->cluster_blocks = launch_cluster_blocks(request);
    launch->shared_size_bytes = round_up(shared_end, ACCESS_MAX_BYTES);
    if (request->cooperative &&
        blocks > occupancy_of(card, (int)threads, 16, shared_bytes).blocks * card->sm_count)
        return refuse_call(sim, DEVICE_COOPERATIVE_TOO_LARGE,
                           "a cooperative launch has more blocks than the card holds at once");
    return DEVICE_OK;
}

static struct clock_pace default_pace(double start_cycles) {
    return (struct clock_pace){start_cycles, INSTRUCTION_LATENCY_CYCLES, .wave_blocks = UINT64_MAX};
}

// Charges a finished launch to the budget, and advances the virtual clock. Host threads check the
// budget only at intervals, so this also fails a launch whose last few instructions went over it.
static void settle_accounts(struct sim *sim, struct launch *launch) {
    if (launch->spent > launch->budget && launch->end_block == launch->block_count) {
        struct host_thread *first = launch->host_threads->pdata[0];
        host_thread_fail(first, launch->block_count - 1, launch->program->code, HAZARD_OVER_BUDGET,
                         "The launch takes more instructions than the budget has left.");
    }
    if (sim->budget != UINT64_MAX)
        sim->budget -= MIN(sim->budget, launch->spent);
    double longest_cycles = 0;
    for (guint i = 0; i < launch->host_threads->len; i++) {
        const struct host_thread *host_thread = launch->host_threads->pdata[i];
        longest_cycles = MAX(longest_cycles, host_thread->longest_cycles);
    }
    sim->pace = default_pace(launch->pace.start_cycles + longest_cycles);
}

// Prepares a launch. launch_clear frees it, even after a failure here.
static enum device_status launch_prepare(struct launch *launch, struct sim *sim,
                                         const struct device_launch *request) {
    struct kernel *kernel = request->kernel;
    enum device_status status = build(sim, kernel);
    *launch = (struct launch){&sim->options,
                              request,
                              kernel->program,
                              &sim->heap,
                              .params = g_memdup2(request->params, request->params_bytes),
                              .pace = default_pace(sim->pace.start_cycles),
                              .budget = sim->budget,
                              .host_threads = g_ptr_array_new_with_free_func(host_thread_free)};
    if (!status)
        status = check_shape(sim, launch);
    if (status || !request->cooperative)
        return status;
    status = allocate(&launch->workspace, &sim->device, WORKSPACE_BYTES, MEMORY_DEVICE,
                      "the grid's barrier");
    return status ? status : set_bytes(&sim->device, launch->workspace, 0, WORKSPACE_BYTES, true);
}

static void launch_clear(struct launch *launch, struct sim *sim) {
    if (launch->workspace)
        release(&sim->device, launch->workspace);
    g_ptr_array_unref(launch->host_threads);
    g_clear_pointer(&launch->footprint, g_array_unref);
    g_free(launch->params);
}

static enum device_status run_launch(struct sim *sim, struct launch *launch) {
    g_assert(sim->options.memory == SIM_MEMORY_CHECKED || sim->options.memory == SIM_MEMORY_ZEROED);
    launch->pace = sim->pace;
    launch->history = sim->is_whole_program ? &sim->history : NULL;
    if (launch->history && history_repeat(launch->history, launch->request))
        return DEVICE_OK;
    host_threads_run(launch);
    settle_accounts(sim, launch);
    sim->lost = launch_report(launch, sim->device.problem, sizeof sim->device.problem);
    if (launch->history && launch->is_cancelled && sim->lost == DEVICE_KIT_LIMIT) {
        sim->lost = DEVICE_OK;
        give_up(sim, SHORTAGE_OF_TIME);
    }
    return sim->lost;
}

static enum device_status launch_kernel(struct device *device,
                                        const struct device_launch *request) {
    struct sim *sim = sim_of(device);
    const struct sim_observer *observer = &sim->options.observer;
    struct launch launch;
    enum device_status status = launch_prepare(&launch, sim, request);
    const bool runs =
        !status && (!observer->launching || observer->launching(observer->context, device, request,
                                                                &launch.program->kernel->kernel));
    if (runs && !sim->is_incomplete)
        status = run_launch(sim, &launch);
    else if (!status)
        give_up(sim, SHORTAGE_OF_TIME);
    launch_clear(&launch, sim);
    return status;
}

enum sample_end sim_sample(struct device *device, const struct device_launch *request,
                           const struct sampler *sampler) {
    struct launch launch;
    const enum sample_end end = launch_prepare(&launch, sim_of(device), request)
                                    ? SAMPLE_FAILED
                                    : sample_run(&launch, sampler);
    launch_clear(&launch, sim_of(device));
    return end;
}

enum device_status sim_run_blocks(uint64_t *ended_blocks, struct device *device,
                                  const struct device_launch *request,
                                  const struct block_range *range) {
    struct launch launch;
    enum device_status status = launch_prepare(&launch, sim_of(device), request);
    if (!status) {
        launch.range = range;
        launch.budget = range->budget;
        launch.runs_alone = range->stored != NULL;
        host_threads_run(&launch);
        *ended_blocks = launch.blocks_done;
        status = launch_report(&launch, device->problem, sizeof device->problem);
    }
    launch_clear(&launch, sim_of(device));
    return status;
}

void sim_show_host(struct device *device, const struct hazard *hazard) {
    history_show_host(&sim_of(device)->history, hazard);
}

void sim_give_up(struct device *device) {
    give_up(sim_of(device), SHORTAGE_OF_TIME);
}

void sim_forget_writes(struct device *device) {
    heap_forget_writes(&sim_of(device)->heap);
}

void sim_mark_input(struct device *device, device_address address) {
    struct allocation *allocation = heap_find(&sim_of(device)->heap, address, 0);
    allocation->is_input = true;
    allocation->is_unknown = false;
}

struct allocation_traffic sim_traffic(struct device *device, device_address address) {
    const struct allocation *allocation = heap_find(&sim_of(device)->heap, address, 0);
    return (struct allocation_traffic){allocation->read_bytes, allocation->written_bytes};
}

static enum device_status finish(struct device *device) {
    history_show_host(&sim_of(device)->history, NULL);
    return sim_of(device)->lost;
}

static enum device_status encode_map(uint8_t map[TENSOR_MAP_BYTES], struct device *device,
                                     const struct tensor_layout *layout) {
    encode_tensor_map(map, layout);
    return sim_of(device)->lost;
}

static void close_sim(struct device *device) {
    struct sim *sim = sim_of(device);
    g_ptr_array_unref(sim->modules);
    repeats_clear(&sim->history.past);
    heap_clear(&sim->heap);
    g_free(sim);
}

static const struct device_ops ops = {
    .load = load,
    .find_kernel = find_kernel,
    .find_variable = find_variable,
    .allocate = allocate,
    .release = release,
    .poison = poison,
    .fill = fill,
    .copy = copy,
    .upload = upload,
    .download = download,
    .move_rows = move_rows,
    .encode_tensor_map = encode_map,
    .launch = launch_kernel,
    .finish = finish,
    .close = close_sim,
};

struct device *sim_open(const struct sim_options *options) {
    struct sim *sim = g_new(struct sim, 1);
    *sim = (struct sim){
        .device = {&ops, options->card, .checks_bounds = true},
        .options = *options,
        .heap = heap_new(options->memory_limit_bytes, options->memory),
        .modules = g_ptr_array_new_with_free_func(module_free),
        .budget = UINT64_MAX,
        .pace = default_pace(0),
        .history = {&sim->options.observer, &sim->heap,
                    .past.limit_bytes = options->memory_limit_bytes / 8},
    };
    sim->options.threads = MAX(options->threads, 1);
    return &sim->device;
}

const struct heap *sim_heap(const struct device *device) {
    return device->ops == &ops ? &((const struct sim *)device)->heap : NULL;
}

void sim_set_budget(struct device *device, uint64_t instructions) {
    sim_of(device)->budget = instructions ? instructions : UINT64_MAX;
}

void sim_leave_unfolded(struct device *device, uint64_t size_bytes) {
    sim_of(device)->heap.unfolded_room_bytes = size_bytes;
}

void sim_run_whole_program(struct device *device) {
    sim_of(device)->is_whole_program = sim_of(device)->heap.folds_excess = true;
}

void sim_set_pace(struct device *device, struct clock_pace pace) {
    sim_of(device)->pace = pace;
}

void sim_share_memory(struct device *device, void *bytes, device_address address,
                      size_t size_bytes) {
    struct heap *heap = &sim_of(device)->heap;
    heap->host.bytes = bytes;
    heap->host.address = address;
    heap->host.size_bytes = size_bytes;
}
