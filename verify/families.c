#include "verify/families.h"

/* The components whose names start alike, and go on with a number. */
struct family {
    GHashTable *replicas; /* from a number to one more than its replica */
    GArray *members;      /* of struct member */
};

struct member {
    uint32_t element;
    guint number;
};

static void free_family(void *data)
{
    struct family *family = data;
    g_hash_table_unref(family->replicas);
    g_array_unref(family->members);
    g_free(family);
}

static void enrol(GHashTable *by_start, GPtrArray *families, const char *name, uint32_t element)
{
    for (const char *digit = name; *digit != '\0'; digit++) {
        if (!g_ascii_isdigit(*digit) || (digit > name && g_ascii_isdigit(digit[-1])))
            continue;
        char *start = g_strndup(name, digit - name);
        struct family *family = g_hash_table_lookup(by_start, start);
        if (family == NULL) {
            family = g_new(struct family, 1);
            *family = (struct family){g_hash_table_new(NULL, NULL),
                                      g_array_new(FALSE, FALSE, sizeof(struct member))};
            g_ptr_array_add(families, family);
        }
        g_hash_table_insert(by_start, start, family);
        struct member member = {element, g_ascii_strtoull(digit, NULL, 10)};
        g_array_append_val(family->members, member);
        if (!g_hash_table_contains(family->replicas, GUINT_TO_POINTER(member.number)))
            g_hash_table_insert(family->replicas, GUINT_TO_POINTER(member.number),
                                GUINT_TO_POINTER(g_hash_table_size(family->replicas) + 1));
    }
}

static uint32_t replica_in(const struct family *family, guint number)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(family->replicas, GUINT_TO_POINTER(number))) - 1;
}

/* Whether the element shares an event with the replica, and with no other. */
static bool belongs_with(const struct topology *topology, const uint32_t *replica_of, uint32_t element,
                         uint32_t replica)
{
    const struct event_set *alphabet = topology_element(topology, element)->alphabet;
    bool shares = false;
    for (size_t i = 0; i < alphabet->count; i++) {
        struct holders holders = sharing_holders(&topology->sharing, alphabet->items[i]);
        for (uint32_t k = 0; k < holders.count; k++) {
            uint32_t other = replica_of[holders.items[k]];
            if (other != CROWD_NONE && other != replica)
                return false;
            shares |= other != CROWD_NONE;
        }
    }
    return shares;
}

static bool attach(const struct topology *topology, const struct family *largest, const struct family *family,
                   uint32_t *replica_of)
{
    bool any = false;
    for (guint i = 0; g_hash_table_size(family->replicas) > 1 && i < family->members->len; i++) {
        struct member member = g_array_index(family->members, struct member, i);
        uint32_t replica = replica_in(largest, member.number);
        if (replica_of[member.element] != CROWD_NONE ||
            !belongs_with(topology, replica_of, member.element, replica))
            continue;
        replica_of[member.element] = replica;
        any = true;
    }
    return any;
}

uint32_t *families_guess(const struct verifier *verifier, uint32_t *replica_count)
{
    g_autoptr(GHashTable) by_start = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func(free_family);
    for (uint32_t i = 0; i < verifier->architecture->component_count; i++)
        enrol(by_start, families, verifier->architecture->components[i].name.full, i);
    const struct family *largest = NULL;
    *replica_count = 0;
    for (guint i = 0; i < families->len; i++) {
        const struct family *family = families->pdata[i];
        largest = g_hash_table_size(family->replicas) > *replica_count ? family : largest;
        *replica_count = MAX(*replica_count, g_hash_table_size(family->replicas));
    }
    uint32_t *replica_of = g_new(uint32_t, verifier->topology->elements->len);
    for (guint i = 0; i < verifier->topology->elements->len; i++)
        replica_of[i] = CROWD_NONE;
    for (guint i = 0; largest != NULL && i < largest->members->len; i++) {
        struct member member = g_array_index(largest->members, struct member, i);
        replica_of[member.element] = replica_in(largest, member.number);
    }
    for (bool grew = largest != NULL; grew;) {
        grew = false;
        for (guint i = 0; i < families->len; i++)
            grew |= attach(verifier->topology, largest, families->pdata[i], replica_of);
    }
    return replica_of;
}
