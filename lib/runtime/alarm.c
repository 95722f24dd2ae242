#include "runtime/alarm.h"

#include "runtime/client.h"

#include <sys/timerfd.h>
#include <unistd.h>

void alarm_ring_by(struct alarm *alarm, instant deadline)
{
    if (deadline >= alarm->set_for || alarm->stopping)
        return;
    struct itimerspec setting = {.it_value = timespec_of(deadline)};
    alarm->set_for = deadline;
    timerfd_settime(alarm->timer, TFD_TIMER_ABSTIME, &setting, NULL);
}

static void *run(void *argument)
{
    zkl_client *client = argument;
    struct alarm *alarm = &client->alarm;
    for (bool stopping = false; !stopping;) {
        uint64_t rings;
        if (read(alarm->timer, &rings, sizeof rings) < 0)
            continue;
        client_enter(client);
        alarm->set_for = NEVER;
        stopping = alarm->stopping;
        client_leave(client);
    }
    return NULL;
}

bool alarm_start(zkl_client *client)
{
    struct alarm *alarm = &client->alarm;
    alarm->set_for = NEVER;
    alarm->timer = timerfd_create(LEASE_CLOCK, TFD_CLOEXEC);
    alarm->started = alarm->timer >= 0 && thread_start(&alarm->thread, "zklock-timer", run, client);
    if (!alarm->started && alarm->timer >= 0)
        close(alarm->timer);
    return alarm->started;
}

void alarm_stop(zkl_client *client)
{
    struct alarm *alarm = &client->alarm;
    if (!alarm->started)
        return;
    pthread_mutex_lock(&client->mutex);
    timerfd_settime(alarm->timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    alarm->stopping = true;
    pthread_mutex_unlock(&client->mutex);
    pthread_join(alarm->thread, NULL);
    close(alarm->timer);
}
