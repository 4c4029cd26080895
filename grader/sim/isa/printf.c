// Implements device printf. The format comes from a submission, so the host's printf gets only
// conversions that have been parsed and rebuilt here.
#include <stdlib.h>

#include "common/rounding.h"
#include "grader/sim/isa/call.h"
#include "grader/sim/isa/real.h"
#include "grader/sim/run/block.h"

enum { MOST_CHARACTERS = 1 << 16, MOST_WIDTH = 4096 };

struct printer {
    const struct builtin_call *call;
    GString *text;
    const char *format;    // the part not yet printed
    uint64_t next_address; // the address of the next argument
    int argument_count;
    bool has_faulted;
};

struct conversion {
    char flags[8];
    int width;
    int precision; // negative if there is none
    uint32_t bytes;
    char letter;
};

static uint64_t next_argument(struct printer *printer, uint32_t bytes) {
    const uint64_t address = round_up(printer->next_address, bytes);
    uint64_t value = 0;
    printer->has_faulted =
        printer->has_faulted || !builtin_read(&value, printer->call, address, bytes);
    printer->next_address = address + bytes;
    printer->argument_count++;
    return value;
}

static int read_number(struct printer *printer) {
    long number;
    if (*printer->format == '*') {
        printer->format++;
        number = (int32_t)next_argument(printer, 4);
    } else {
        const size_t digits = strspn(printer->format, "0123456789");
        number = digits ? strtol(printer->format, NULL, 10) : 0;
        printer->format += digits;
    }
    return (int)CLAMP(number, -MOST_WIDTH, MOST_WIDTH);
}

static struct conversion read_conversion(struct printer *printer) {
    struct conversion conversion = {.precision = -1, .bytes = 4};
    const size_t flag_count = strspn(printer->format, "-+ #0");
    memcpy(conversion.flags, printer->format, MIN(flag_count, sizeof conversion.flags - 1));
    printer->format += flag_count;
    conversion.width = read_number(printer);
    if (*printer->format == '.') {
        printer->format++;
        conversion.precision = read_number(printer);
    }
    for (; *printer->format && strchr("hlzjt", *printer->format); printer->format++)
        conversion.bytes = *printer->format == 'h' ? MAX(conversion.bytes / 2, 1) : 8;
    conversion.letter = *printer->format;
    printer->format += conversion.letter != '\0';
    return conversion;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
// Appends one formatted value to `text`. The variable arguments are the width, the precision and
// the value.
static void append(GString *text, const struct conversion *conversion, const char *length, ...) {
    char format[32];
    g_snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, length, conversion->letter);
    va_list arguments;
    va_start(arguments, length);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}
#pragma GCC diagnostic pop

static void print_integer(struct printer *printer, const struct conversion *conversion) {
    const enum type first = strchr("di", conversion->letter) ? TYPE_S8 : TYPE_U8;
    const uint64_t bits = next_argument(printer, MAX(conversion->bytes, 4));
    append(printer->text, conversion, "ll", conversion->width, conversion->precision,
           (unsigned long long)type_extend(bits, first + __builtin_ctz(conversion->bytes)));
}

static void print_text(struct printer *printer, const struct conversion *conversion) {
    const uint64_t value = next_argument(printer, conversion->letter == 'c' ? 4 : 8);
    const size_t most = conversion->precision < 0 ? MOST_CHARACTERS : (size_t)conversion->precision;
    g_autoptr(GString) text = g_string_new("");
    if (conversion->letter == 'c')
        g_string_append_c(text, (char)value);
    else if (!value)
        g_string_append(text, conversion->letter == 'p' ? "(nil)" : "(null)");
    else if (conversion->letter == 'p')
        g_string_printf(text, "0x%llx", (unsigned long long)value);
    else if (!printer->has_faulted)
        printer->has_faulted = !builtin_read_text(text, printer->call, value, most);
    const int width = strchr(conversion->flags, '-') ? -abs(conversion->width) : conversion->width;
    g_string_append_printf(printer->text, "%*s", width, text->str);
}

static void print_conversion(struct printer *printer) {
    const char *start = printer->format++;
    const struct conversion conversion = read_conversion(printer);
    const int letter = conversion.letter ? conversion.letter : '?';
    if (letter == '%')
        g_string_append_c(printer->text, '%');
    else if (strchr("diuoxX", letter))
        print_integer(printer, &conversion);
    else if (strchr("fFeEgGaA", letter))
        append(printer->text, &conversion, "", conversion.width, conversion.precision,
               double_from_bits(next_argument(printer, 8)));
    else if (strchr("csp", letter))
        print_text(printer, &conversion);
    else
        g_string_append_len(printer->text, start, printer->format - start);
}

static void note_printed(struct host_thread *host_thread, uint64_t block, size_t start) {
    const struct printed piece = {block, start, host_thread->text->len - start};
    if (piece.size_bytes)
        g_array_append_val(host_thread->printed, piece);
}

// Runs one thread's printf. Past the output limit a call is still formatted, so that it faults or
// returns just as it would below the limit.
bool builtin_printf(struct builtin_call *call) {
    struct host_thread *host_thread = call->warp->host_thread;
    g_autoptr(GString) format = g_string_new("");
    g_autoptr(GString) text = g_string_new("");
    if (call->arguments[0] && !builtin_read_text(format, call, call->arguments[0], MOST_CHARACTERS))
        return false;
    struct printer printer = {call, text, format->str, .next_address = call->arguments[1]};
    while (*printer.format && !printer.has_faulted && text->len < MOST_CHARACTERS) {
        if (*printer.format == '%')
            print_conversion(&printer);
        else
            g_string_append_c(text, *printer.format++);
    }
    host_thread->executed += format->len + text->len; // so that the budget limits the run time
    call->result = call->arguments[0] ? (uint64_t)printer.argument_count : UINT64_MAX;
    const size_t start = host_thread->text->len;
    if (start < PRINTED_LIMIT_BYTES && !printer.has_faulted)
        g_string_append_len(host_thread->text, text->str, (gssize)text->len);
    note_printed(host_thread, call->warp->block->index, start);
    return !printer.has_faulted;
}
