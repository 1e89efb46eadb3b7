/* Every collective function begins with the same step, in which each rank tells each other the size of its
 * parcel, or that it has failed or finished. So a rank that gives up is heard wherever the others are. */
#include "refine/cluster/cluster.h"

#include <string.h>

#include "refine/cluster/transport.h"
#include "refine/parallel/jobs.h"

#define HAS_FAILED UINT64_MAX
#define HAS_FINISHED (UINT64_MAX - 1)

struct cluster {
    struct transport *transport;
    unsigned rank, size;
};

struct cluster *cluster_start(char **problem)
{
    const char *size = g_getenv("OMPI_COMM_WORLD_SIZE");
    if (size == NULL || strcmp(size, "1") == 0)
        return NULL;
    struct cluster *cluster = g_new(struct cluster, 1);
    cluster->transport = transport_open(&cluster->rank, &cluster->size, problem);
    if (cluster->transport == NULL)
        g_clear_pointer(&cluster, g_free);
    return cluster;
}

unsigned cluster_rank(const struct cluster *cluster)
{
    return cluster == NULL ? 0 : cluster->rank;
}

unsigned cluster_size(const struct cluster *cluster)
{
    return cluster == NULL ? 1 : cluster->size;
}

/* Tells every rank `word`, and counts those that say the same. */
static unsigned count_echoes(struct cluster *cluster, uint64_t word)
{
    g_autofree uint64_t *told = g_new(uint64_t, cluster->size), *heard = g_new(uint64_t, cluster->size);
    unsigned same = 0;
    for (unsigned rank = 0; rank < cluster->size; rank++)
        told[rank] = word;
    transport_tell(cluster->transport, told, heard);
    for (unsigned rank = 0; rank < cluster->size; rank++)
        same += heard[rank] == word;
    return same;
}

void cluster_finish(struct cluster *cluster)
{
    if (cluster == NULL)
        return;
    while (count_echoes(cluster, HAS_FINISHED) < cluster->size)
        continue;
    transport_close(cluster->transport);
    g_free(cluster);
}

static void *exchange_alone(const struct parcel *parcel, struct budget *budget, size_t *received_bytes)
{
    void *copy = parcel == NULL ? NULL : budget_allocate(budget, parcel->bytes, 1);
    if (copy == NULL)
        return NULL;
    *received_bytes = parcel->bytes;
    return parcel->bytes == 0 ? copy : memcpy(copy, parcel->data, parcel->bytes);
}

void *cluster_exchange(struct cluster *cluster, const struct parcel *outgoing, struct budget *budget,
                       size_t *received_bytes)
{
    if (cluster == NULL)
        return exchange_alone(outgoing, budget, received_bytes);
    g_autofree uint64_t *told = g_new(uint64_t, cluster->size), *heard = g_new(uint64_t, cluster->size);
    for (unsigned rank = 0; rank < cluster->size; rank++)
        told[rank] = outgoing == NULL ? HAS_FAILED : outgoing[rank].bytes;
    transport_tell(cluster->transport, told, heard);
    size_t total = 0;
    for (unsigned rank = 0; rank < cluster->size; rank++) {
        if (heard[rank] >= HAS_FINISHED)
            return NULL;
        total += received_bytes[rank] = heard[rank];
    }
    void *incoming = budget_allocate(budget, total, 1);
    if (count_echoes(cluster, incoming != NULL) < cluster->size)
        g_clear_pointer(&incoming, budget_release);
    if (incoming != NULL)
        transport_deliver(cluster->transport, outgoing, heard, incoming);
    return incoming;
}

void *cluster_gather(struct cluster *cluster, const struct parcel *parcel, struct budget *budget,
                     size_t *total_bytes)
{
    unsigned size = cluster_size(cluster);
    g_autofree struct parcel *outgoing = parcel == NULL ? NULL : g_new(struct parcel, size);
    g_autofree size_t *received = g_new0(size_t, size);
    for (unsigned rank = 0; parcel != NULL && rank < size; rank++)
        outgoing[rank] = *parcel;
    void *gathered = cluster_exchange(cluster, outgoing, budget, received);
    *total_bytes = 0;
    for (unsigned rank = 0; rank < size; rank++)
        *total_bytes += received[rank];
    return gathered;
}

struct shared_jobs {
    unsigned rank, size;
    GBytes *(*job)(size_t index, void *context);
    void *context;
    GPtrArray *results;
};

/* Stands before each result on its way. */
struct result_header {
    uint64_t job_count, index, bytes;
};

static void run_own_job(size_t turn, void *context)
{
    const struct shared_jobs *jobs = context;
    size_t index = turn * jobs->size + jobs->rank;
    jobs->results->pdata[index] = jobs->job(index, jobs->context);
}

static GString *pack_results(const struct shared_jobs *jobs)
{
    GString *packed = g_string_new(NULL);
    for (size_t index = jobs->rank; index < jobs->results->len; index += jobs->size) {
        gsize bytes = 0;
        const char *data = g_bytes_get_data(jobs->results->pdata[index], &bytes);
        struct result_header header = {jobs->results->len, index, bytes};
        g_string_append_len(packed, (const char *)&header, sizeof header);
        g_string_append_len(packed, data, (gssize)bytes);
    }
    return packed;
}

static bool unpack_results(GPtrArray *results, const char *packed, size_t bytes)
{
    size_t found = 0;
    for (size_t place = 0; place < bytes; found++) {
        struct result_header header;
        memcpy(&header, packed + place, sizeof header);
        place += sizeof header;
        if (header.job_count != results->len)
            return false;
        if (results->pdata[header.index] == NULL)
            results->pdata[header.index] = g_bytes_new(packed + place, header.bytes);
        place += header.bytes;
    }
    return found == results->len;
}

static bool gather_results(struct cluster *cluster, const struct shared_jobs *jobs)
{
    g_autoptr(GString) packed = pack_results(jobs);
    struct budget *unlimited = budget_new(0, 0);
    size_t bytes = 0;
    char *gathered = cluster_gather(cluster, &(struct parcel){packed->str, packed->len}, unlimited, &bytes);
    bool complete = gathered != NULL && unpack_results(jobs->results, gathered, bytes);
    budget_release(gathered);
    budget_free(unlimited);
    return complete;
}

GPtrArray *cluster_share_jobs(struct cluster *cluster, size_t count, unsigned threads,
                              GBytes *(*job)(size_t index, void *context), void *context)
{
    struct shared_jobs jobs = {cluster_rank(cluster), cluster_size(cluster), job, context,
                               g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    g_ptr_array_set_size(jobs.results, (gint)count);
    jobs_run((count + jobs.size - 1 - jobs.rank) / jobs.size, threads, run_own_job, &jobs);
    if (cluster != NULL && !gather_results(cluster, &jobs))
        g_clear_pointer(&jobs.results, g_ptr_array_unref);
    return jobs.results;
}
