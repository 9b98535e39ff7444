/* The store in an LMDB file. */
#include <errno.h>
#include <lmdb.h>
#include <stdlib.h>
#include <string.h>

#include "solver/shared/store.h"

enum { LARGEST_FILE = 1 << 30, FILE_MODE = 0666 };

typedef struct {
    MDB_env *environment;
    MDB_dbi table;
    void *value; /* a copy, since an open reader would keep writers from reusing pages */
} lmdb;

static store_reply reply_for(int error, store_status failure)
{
    return error ? store_failure(failure, mdb_strerror(error))
                 : (store_reply){.status = STORE_DONE};
}

static int open_table(lmdb *db)
{
    MDB_txn *transaction;
    int error = mdb_txn_begin(db->environment, NULL, MDB_RDONLY, &transaction);
    if (error)
        return error;
    error = mdb_dbi_open(transaction, NULL, 0, &db->table);
    mdb_txn_abort(transaction);
    return error;
}

/* Nothing waits for the disk: what a loss of power spoils is noticed, and can be solved again. */
static store_reply open_file(void **store, const cache_uri *uri, const char *name)
{
    (void)uri;
    lmdb *db = *store = calloc(1, sizeof *db);
    int error = db ? mdb_env_create(&db->environment) : ENOMEM;
    if (!error)
        error = mdb_env_set_mapsize(db->environment, LARGEST_FILE);
    if (!error)
        error =
            mdb_env_open(db->environment, name, MDB_NOSUBDIR | MDB_NOSYNC | MDB_NOTLS, FILE_MODE);
    if (!error)
        error = mdb_reader_check(db->environment, NULL); /* frees the slots of killed helpers */
    return reply_for(error ? error : open_table(db), STORE_BROKEN);
}

static store_reply copy_value(lmdb *db, MDB_val value)
{
    if (value.mv_size > STORE_MOST_BYTES)
        return (store_reply){.status = STORE_FOREIGN};
    free(db->value);
    db->value = malloc(value.mv_size + 1);
    if (!db->value)
        return reply_for(ENOMEM, STORE_BROKEN);
    return (store_reply){STORE_DONE, memcpy(db->value, value.mv_data, value.mv_size),
                         value.mv_size};
}

static store_reply get(void *store, const char *key)
{
    lmdb *db = store;
    MDB_txn *transaction;
    int error = mdb_txn_begin(db->environment, NULL, MDB_RDONLY, &transaction);
    if (error)
        return reply_for(error, STORE_BROKEN);
    MDB_val value;
    error = mdb_get(transaction, db->table, &(MDB_val){strlen(key), (void *)key}, &value);
    store_reply reply = error == MDB_NOTFOUND ? (store_reply){.status = STORE_ABSENT}
                        : error               ? reply_for(error, STORE_BROKEN)
                                              : copy_value(db, value);
    mdb_txn_abort(transaction);
    return reply;
}

static store_reply put(void *store, const char *key, const void *value, size_t size)
{
    lmdb *db = store;
    MDB_txn *transaction;
    int error = mdb_txn_begin(db->environment, NULL, 0, &transaction);
    if (error)
        return reply_for(error, STORE_REFUSED);
    error = mdb_put(transaction, db->table, &(MDB_val){strlen(key), (void *)key},
                    &(MDB_val){size, (void *)value}, 0);
    if (error)
        mdb_txn_abort(transaction);
    return reply_for(error ? error : mdb_txn_commit(transaction), STORE_REFUSED);
}

const store_driver lmdb_driver = {open_file, get, put};
