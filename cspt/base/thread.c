#include "cspt/base/thread.h"

#include <glib.h>
#include <pthread.h>
#include <stdint.h>

enum { STACK_BYTES = 128 << 20, STACK_RESERVE_BYTES = 512 << 10 };

struct thread {
    pthread_t handle;
    void (*work)(void *argument);
    void *argument;
};

static void *run(void *argument)
{
    struct thread *thread = argument;
    thread->work(thread->argument);
    return NULL;
}

struct thread *thread_start(void (*work)(void *argument), void *argument)
{
    struct thread *thread = g_new(struct thread, 1);
    thread->work = work;
    thread->argument = argument;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread->handle, &attributes, run, thread) != 0)
        g_clear_pointer(&thread, g_free);
    pthread_attr_destroy(&attributes);
    return thread;
}

void thread_join(struct thread *thread)
{
    if (thread == NULL)
        return;
    pthread_join(thread->handle, NULL);
    g_free(thread);
}

bool thread_stack_is_low(void)
{
    static _Thread_local uintptr_t lowest_safe;
    if (lowest_safe == 0) {
        pthread_attr_t attributes;
        void *bottom = NULL;
        size_t size = 0;
        if (pthread_getattr_np(pthread_self(), &attributes) != 0)
            return true;
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
        lowest_safe = (uintptr_t)bottom + STACK_RESERVE_BYTES;
    }
    return (uintptr_t)__builtin_frame_address(0) < lowest_safe;
}
