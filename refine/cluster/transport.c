/* The library is loaded by hand, because linking it would slow down the start of every run, and would keep
 * the program from running where it is not installed. */
#include "refine/cluster/transport.h"

#ifdef FCVA_MPI_LIBRARY
#include <dlfcn.h>
#include <mpi.h>

enum { PIECE_BYTES = 1 << 30, EAGER_MICROSECONDS = 200, LONGEST_NAP_MICROSECONDS = 5000 };

struct transport {
    unsigned size;
    MPI_Comm world;
    MPI_Datatype byte;
    __typeof__(MPI_Init_thread) *init_thread;
    __typeof__(MPI_Finalize) *finalize;
    __typeof__(MPI_Comm_rank) *comm_rank;
    __typeof__(MPI_Comm_size) *comm_size;
    __typeof__(MPI_Isend) *send;
    __typeof__(MPI_Irecv) *receive;
    __typeof__(MPI_Testall) *test_all;
};

static void *find(void *library, const char *name, bool *complete)
{
    void *address = dlsym(library, name);
    *complete &= address != NULL;
    return address;
}

static bool load(struct transport *transport)
{
    void *library = dlopen(FCVA_MPI_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    bool complete = library != NULL;
    if (!complete)
        return false;
    /* MPI_COMM_WORLD and MPI_BYTE are the addresses of these two. */
    transport->world = find(library, "ompi_mpi_comm_world", &complete);
    transport->byte = find(library, "ompi_mpi_byte", &complete);
    transport->init_thread = find(library, "MPI_Init_thread", &complete);
    transport->finalize = find(library, "MPI_Finalize", &complete);
    transport->comm_rank = find(library, "MPI_Comm_rank", &complete);
    transport->comm_size = find(library, "MPI_Comm_size", &complete);
    transport->send = find(library, "MPI_Isend", &complete);
    transport->receive = find(library, "MPI_Irecv", &complete);
    transport->test_all = find(library, "MPI_Testall", &complete);
    return complete;
}

struct transport *transport_open(unsigned *rank, unsigned *size, char **problem)
{
    struct transport *transport = g_new0(struct transport, 1);
    if (!load(transport)) {
        *problem =
            g_strdup_printf("cannot load Open MPI (%s); install it on every machine", FCVA_MPI_LIBRARY);
        g_free(transport);
        return NULL;
    }
    int provided = 0, own = 0, count = 0;
    transport->init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    transport->comm_rank(transport->world, &own);
    transport->comm_size(transport->world, &count);
    *rank = own;
    *size = transport->size = count;
    return transport;
}

void transport_close(struct transport *transport)
{
    transport->finalize();
    g_free(transport);
}

/* MPI's own waiting spins, which would take a core from the ranks that are still at work. */
static void await(const struct transport *transport, GArray *requests)
{
    gint64 start = g_get_monotonic_time();
    for (int done = 0;;) {
        transport->test_all((int)requests->len, (MPI_Request *)requests->data, &done, MPI_STATUSES_IGNORE);
        if (done)
            return;
        gint64 waited = g_get_monotonic_time() - start;
        if (waited > EAGER_MICROSECONDS)
            g_usleep(MIN(waited / 32, LONGEST_NAP_MICROSECONDS));
    }
}

static MPI_Request *new_request(GArray *requests)
{
    g_array_set_size(requests, requests->len + 1);
    return &g_array_index(requests, MPI_Request, requests->len - 1);
}

void transport_deliver(struct transport *transport, const struct parcel *outgoing,
                       const uint64_t *incoming_bytes, void *incoming)
{
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(MPI_Request));
    char *place = incoming;
    for (int rank = 0; rank < (int)transport->size; place += incoming_bytes[rank++]) {
        for (size_t done = 0; done < incoming_bytes[rank]; done += PIECE_BYTES)
            transport->receive(place + done, (int)MIN(PIECE_BYTES, incoming_bytes[rank] - done),
                               transport->byte, rank, 0, transport->world, new_request(requests));
        for (size_t done = 0; done < outgoing[rank].bytes; done += PIECE_BYTES)
            transport->send((const char *)outgoing[rank].data + done,
                            (int)MIN(PIECE_BYTES, outgoing[rank].bytes - done), transport->byte, rank, 0,
                            transport->world, new_request(requests));
    }
    await(transport, requests);
}

void transport_tell(struct transport *transport, const uint64_t *told, uint64_t *heard)
{
    g_autofree struct parcel *parcels = g_new(struct parcel, transport->size);
    g_autofree uint64_t *bytes = g_new(uint64_t, transport->size);
    for (unsigned rank = 0; rank < transport->size; rank++) {
        parcels[rank] = (struct parcel){&told[rank], sizeof *told};
        bytes[rank] = sizeof *heard;
    }
    transport_deliver(transport, parcels, bytes, heard);
}

#else

struct transport *transport_open(unsigned *rank G_GNUC_UNUSED, unsigned *size G_GNUC_UNUSED, char **problem)
{
    *problem = g_strdup("this program was built without Open MPI; install libopenmpi-dev and build it again");
    return NULL;
}

void transport_close(struct transport *transport G_GNUC_UNUSED)
{
    g_assert_not_reached();
}

void transport_tell(struct transport *transport G_GNUC_UNUSED, const uint64_t *told G_GNUC_UNUSED,
                    uint64_t *heard G_GNUC_UNUSED)
{
    g_assert_not_reached();
}

void transport_deliver(struct transport *transport G_GNUC_UNUSED, const struct parcel *outgoing G_GNUC_UNUSED,
                       const uint64_t *incoming_bytes G_GNUC_UNUSED, void *incoming G_GNUC_UNUSED)
{
    g_assert_not_reached();
}
#endif
