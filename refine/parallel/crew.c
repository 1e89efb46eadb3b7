#include "refine/parallel/crew.h"

#include <glib.h>
#include <pthread.h>

#include "cspt/base/thread.h"

struct helper {
    struct crew *crew;
    struct thread *thread;
    unsigned member;
};

struct crew {
    unsigned size, started;
    struct helper *helpers; /* by member; the leader's entry is unused */
    pthread_mutex_t lock;
    pthread_cond_t called, finished;
    /* The rest is guarded by `lock`. `hands` is 0 between pieces of work. */
    void (*work)(unsigned member, void *context);
    void *context;
    unsigned long round;
    unsigned hands, busy;
    bool dismissed;
};

struct crew *crew_new(unsigned size)
{
    struct crew *crew = g_new(struct crew, 1);
    *crew = (struct crew){.size = MAX(size, 1),
                          .started = 1,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .called = PTHREAD_COND_INITIALIZER,
                          .finished = PTHREAD_COND_INITIALIZER};
    return crew;
}

void crew_free(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->dismissed = true;
    pthread_cond_broadcast(&crew->called);
    pthread_mutex_unlock(&crew->lock);
    for (unsigned member = 1; member < crew->started; member++)
        thread_join(crew->helpers[member].thread);
    g_free(crew->helpers);
    g_free(crew);
}

unsigned crew_size(const struct crew *crew)
{
    return crew->size;
}

static void serve(void *argument)
{
    const struct helper *helper = argument;
    struct crew *crew = helper->crew;
    unsigned long served = 0;
    pthread_mutex_lock(&crew->lock);
    while (!crew->dismissed) {
        if (crew->round == served || helper->member >= crew->hands) {
            pthread_cond_wait(&crew->called, &crew->lock);
            continue;
        }
        served = crew->round;
        crew->busy++;
        pthread_mutex_unlock(&crew->lock);
        crew->work(helper->member, crew->context);
        pthread_mutex_lock(&crew->lock);
        if (--crew->busy == 0)
            pthread_cond_signal(&crew->finished);
    }
    pthread_mutex_unlock(&crew->lock);
}

/* If the system refuses a thread, the others do its share. */
static void start_helpers(struct crew *crew, unsigned hands)
{
    if (crew->helpers == NULL)
        crew->helpers = g_new0(struct helper, crew->size);
    for (; crew->started < hands; crew->started++) {
        struct helper *helper = &crew->helpers[crew->started];
        *helper = (struct helper){.crew = crew, .member = crew->started};
        helper->thread = thread_start(serve, helper);
    }
}

void crew_run(struct crew *crew, unsigned hands, void (*work)(unsigned member, void *context), void *context)
{
    hands = MIN(hands, crew->size);
    if (hands <= 1) {
        work(0, context);
        return;
    }
    start_helpers(crew, hands);
    pthread_mutex_lock(&crew->lock);
    crew->work = work;
    crew->context = context;
    crew->hands = hands;
    crew->round++;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->called);

    work(0, context);

    pthread_mutex_lock(&crew->lock);
    crew->hands = 0;
    while (crew->busy > 0)
        pthread_cond_wait(&crew->finished, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
