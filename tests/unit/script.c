#include "script.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLAIMS 4
#define OURS 1
#define THEIRS 2
#define MAX_NODES 128

static struct {
    struct session session;
    struct claim claims[CLAIMS];
    struct ticket tickets[CLAIMS];
    struct rule rule;
    enum access access;
    instant now;
    char output[1024];
} script;

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...)
{
    size_t used = strlen(script.output);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(script.output + used, sizeof script.output - used, format, arguments);
    va_end(arguments);
}

static char letter_of(const struct node_name *name)
{
    if (name->session == OURS)
        return (char)('a' + name->serial);
    if (name->access == ACCESS_SHARED)
        return 'S';
    return name->may_downgrade ? 'W' : 'R';
}

static void note_node(const char *path)
{
    char text[NAME_SIZE + 16];
    struct node_name name;
    bool numbered = name_parse(path, &name);
    (void)snprintf(text, sizeof text, "%s%s", path + strlen("/p/"), numbered ? "" : "0000000000");
    name_parse(text, &name);
    if (!name.ours)
        note("%s", path);
    else
        note("%c", letter_of(&name));
    if (numbered)
        note(".%d", name.sequence);
}

static bool send_message(struct session *session, const struct message *message)
{
    static const char *const verbs[] = {"create", "delete", "set",     "get",    "exists",
                                        "list",   "sync",   "unwatch", "unwatch"};
    (void)session;
    note("%s ", message->version == IMPOSSIBLE_VERSION ? "prove" : verbs[message->operation]);
    if (strlen(message->path) > strlen("/p"))
        note_node(message->path);
    else
        note("%s", message->path);
    note(message->watch ? " watching; " : "; ");
    return true;
}

static void hang_up(struct session *session, bool silent)
{
    (void)session;
    note(silent ? "silence; " : "hang up; ");
}

static void tell_claim(struct claim *claim, enum notice notice)
{
    static const char *const words[] = {"queued",  "granted", "failed",   "suspect", "restored",
                                        "revoked", "lost",    "released", NULL};
    if (words[notice])
        note("%s %d; ", words[notice], (int)(claim - script.claims));
}

static void tell_state(struct session *session, zkl_session_state state)
{
    (void)session;
    (void)state;
}

static struct session *begin(void)
{
    script.output[0] = '\0';
    session_begin(&script.session, script.now);
    return &script.session;
}

static const char *end(void)
{
    session_end(&script.session);
    size_t length = strlen(script.output);
    script.output[length > 0 ? length - strlen("; ") : 0] = '\0';
    return script.output;
}

void script_start(void)
{
    static const struct session_ports ports = {send_message, hang_up, tell_claim, tell_state};
    memset(&script, 0, sizeof script);
    script.now = SECOND;
    script.rule = (struct rule){"/p", "/p", {"host=h\n", 7}, .own_data = true};
    session_init(&script.session, &ports, (struct session_settings){10 * SECOND, 0});
    reconnect();
}

void script_stop(void)
{
    session_close(begin());
    end();
}

static char *full_name(const char *node, char out[NAME_SIZE])
{
    bool own = node[0] >= 'a';
    int32_t sequence = (int32_t)strtol(node + 2, NULL, 10);
    struct node_name name = {.sequence = sequence,
                             .access = own ? script.access : ACCESS_EXCLUSIVE,
                             .may_downgrade = node[0] == 'W' || node[0] == 'S',
                             .serial = own ? (uint32_t)(node[0] - 'a') : 0,
                             .session = own ? OURS : THEIRS + (uint64_t)sequence};
    if (node[0] == 'S')
        name.access = ACCESS_SHARED;
    name_format(&name, out);
    return out;
}

static const char *full_path(const char *node)
{
    static char path[NAME_SIZE + sizeof "/p/"] = "/p/";
    full_name(node, path + strlen("/p/"));
    return path;
}

void use_callers_data(void)
{
    script.rule.own_data = false;
}

void use_shared_access(void)
{
    script.access = ACCESS_SHARED;
}

const char *acquire(int claim, duration timeout)
{
    script.claims[claim] =
        (struct claim){.tickets = &script.tickets[claim], .count = 1, .max_hold = NEVER};
    ticket_init(&script.tickets[claim], &script.claims[claim], &script.rule, script.access);
    claim_start(begin(), &script.claims[claim], timeout);
    return end();
}

const char *release(int claim)
{
    begin();
    claim_release(&script.claims[claim]);
    return end();
}

const char *pass(duration time)
{
    script.now += time;
    begin();
    return end();
}

const char *disconnect(void)
{
    session_disconnected(begin());
    return end();
}

const char *reconnect(void)
{
    session_connected(begin(), OURS, script.now, 32 * SECOND);
    return end();
}

const char *event(enum change change, const char *node)
{
    session_event(begin(), change, full_path(node));
    return end();
}

static const char *reply(struct reply reply)
{
    session_reply(begin(), &reply);
    return end();
}

const char *answer(enum status status)
{
    return reply((struct reply){.status = status});
}

const char *created(const char *node, int64_t czxid)
{
    return reply((struct reply){.path = full_path(node), .stat.czxid = czxid});
}

const char *got(const char *data, int64_t czxid)
{
    return reply((struct reply){.data = text_of(data), .stat.czxid = czxid});
}

const char *got_rewritten(const char *data, int64_t czxid)
{
    return reply((struct reply){.data = text_of(data), .stat = {.czxid = czxid, .version = 1}});
}

const char *listed(const char *nodes)
{
    char names[MAX_NODES][NAME_SIZE];
    char *children[MAX_NODES];
    size_t count = 0;
    for (struct bytes rest = text_of(nodes); rest.size > 0; count++)
        children[count] = full_name(text_take_until(&rest, ' ').start, names[count]);
    return reply((struct reply){.children = children, .child_count = count});
}
