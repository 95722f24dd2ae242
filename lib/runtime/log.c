#include "runtime/log.h"

#include "runtime/client.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define LONGEST_BACKLOG 1000

struct line {
    struct parcel parcel;
    zkl_client *client;
    zkl_log_level level;
    char text[400];
};

static void discard(struct line *line)
{
    line->client->log_backlog--;
    free(line);
}

static void deliver(struct parcel *parcel)
{
    struct line *line = CONTAINER_OF(parcel, struct line, parcel);
    const zkl_config *config = &line->client->config;
    config->on_log(line->level, line->text, config->log_argument);
    discard(line);
}

void log_line(zkl_client *client, zkl_log_level level, const char *format, ...)
{
    const zkl_config *config = &client->config;
    if (!config->on_log || level > config->log_level || client->log_backlog >= LONGEST_BACKLOG)
        return;
    struct line *line = malloc(sizeof *line);
    if (!line)
        return;
    *line = (struct line){.parcel.deliver = deliver, .client = client, .level = level};

    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line->text, sizeof line->text, format, arguments);
    va_end(arguments);
    client->log_backlog++;
    if (!courier_post(&client->courier, &line->parcel))
        discard(line);
}
