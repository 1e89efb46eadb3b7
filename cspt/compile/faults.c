#include "cspt/compile/faults.h"

#include <pthread.h>

struct faults {
    pthread_mutex_t lock;
    struct diagnostics *diagnostics;
    GHashTable *by_subject;
    GPtrArray *errors;
    bool raised;
};

struct faults *faults_new(struct diagnostics *diagnostics)
{
    struct faults *faults = g_new0(struct faults, 1);
    pthread_mutex_init(&faults->lock, NULL);
    faults->diagnostics = diagnostics;
    faults->by_subject = g_hash_table_new(NULL, NULL);
    faults->errors = g_ptr_array_new_with_free_func((GDestroyNotify)diagnostics_free);
    return faults;
}

void faults_free(struct faults *faults)
{
    if (faults == NULL)
        return;
    pthread_mutex_destroy(&faults->lock);
    g_hash_table_unref(faults->by_subject);
    g_ptr_array_unref(faults->errors);
    g_free(faults);
}

event_id faults_find(struct faults *faults, const void *subject)
{
    pthread_mutex_lock(&faults->lock);
    event_id fault = GPOINTER_TO_UINT(g_hash_table_lookup(faults->by_subject, subject));
    pthread_mutex_unlock(&faults->lock);
    return fault;
}

event_id faults_add(struct faults *faults, const void *subject, struct diagnostics *errors)
{
    struct diagnostics *kept = diagnostics_new();
    diagnostics_move(kept, errors);
    pthread_mutex_lock(&faults->lock);
    event_id fault = EVENT_FIRST_FAULT + faults->errors->len;
    g_ptr_array_add(faults->errors, kept);
    g_hash_table_insert(faults->by_subject, (void *)subject, GUINT_TO_POINTER(fault));
    pthread_mutex_unlock(&faults->lock);
    return fault;
}

size_t faults_count(struct faults *faults)
{
    pthread_mutex_lock(&faults->lock);
    size_t count = faults->errors->len;
    pthread_mutex_unlock(&faults->lock);
    return count;
}

void faults_raise(struct faults *faults, event_id fault)
{
    pthread_mutex_lock(&faults->lock);
    if (!faults->raised)
        diagnostics_move(faults->diagnostics, faults->errors->pdata[fault - EVENT_FIRST_FAULT]);
    faults->raised = true;
    pthread_mutex_unlock(&faults->lock);
}
