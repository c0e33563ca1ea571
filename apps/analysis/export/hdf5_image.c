#include "hdf5_image.h"

#include "base/memory.h"
#include "workflow/store/store.h"

#include <hdf5.h>
#include <stdlib.h>

struct hdf5_image {
    hid_t file, text_type;
    hid_t names, groups, datasets, transfers; /* how those are made */
    bool failed;
};

/* A call on something that has failed fails too, so one flag serves. */
static hid_t note(struct hdf5_image *image, hid_t outcome)
{
    image->failed |= outcome < 0;
    return outcome;
}

/* A JSON value, an array of such, or an array of equally long arrays, in memory as HDF5 takes it. */
struct block {
    hid_t type, space;
    void *bytes;
};

/* What is no array is its own only item. */
static const json_t *item_of(const json_t *value, size_t index)
{
    return json_is_array(value) ? json_array_get(value, index) : value;
}

static hsize_t length_of(const json_t *value)
{
    return json_is_array(value) ? json_array_size(value) : 1;
}

static struct block block_of(struct hdf5_image *image, const json_t *value)
{
    const json_t *const row = item_of(value, 0), *const first = item_of(row, 0);
    const hsize_t extents[] = {length_of(value), length_of(row)}, count = extents[0] * extents[1];
    const int rank = json_is_array(value) + json_is_array(row);
    union element {
        const char *text;
        double real;
        long long integer;
    } *const elements = app_new(count, sizeof *elements);
    _Static_assert(sizeof *elements == sizeof(const char *), "an array of these is one of each member");
    struct block block = {image->text_type,
                          rank > 0 ? H5Screate_simple(rank, extents, NULL) : H5Screate(H5S_SCALAR), elements};
    if (first && !json_is_string(first))
        block.type = json_is_real(first) ? H5T_NATIVE_DOUBLE : H5T_NATIVE_LLONG;
    for (size_t i = 0; i < count; i++) {
        const json_t *const item = item_of(item_of(value, i / extents[1]), i % extents[1]);
        if (json_is_string(first))
            elements[i].text = json_string_value(item);
        else if (json_is_real(first))
            elements[i].real = json_number_value(item);
        else
            elements[i].integer = json_is_true(item) + json_integer_value(item);
    }
    return block;
}

static void set_attribute(struct hdf5_image *image, hid_t owner, const char *name, const json_t *value)
{
    const struct block block = block_of(image, value);
    const hid_t attribute = H5Acreate2(owner, name, block.type, block.space, H5P_DEFAULT, H5P_DEFAULT);
    note(image, H5Awrite(attribute, block.type, block.bytes));
    H5Aclose(attribute);
    H5Sclose(block.space);
    free(block.bytes);
}

/* Takes the object, and leaves out its nulls. */
static void set_attributes(struct hdf5_image *image, hid_t owner, json_t *attributes)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (attributes, name, value)
        if (!json_is_null(value))
            set_attribute(image, owner, name, value);
    json_decref(attributes);
}

/* Takes the block's space and the attributes, which may be NULL. */
static void add_dataset(struct hdf5_image *image, hid_t group, const char *name, struct block block,
                        json_t *attributes)
{
    const hid_t dataset =
        H5Dcreate2(group, name, block.type, block.space, image->names, image->datasets, H5P_DEFAULT);
    note(image, H5Dwrite(dataset, block.type, H5S_ALL, H5S_ALL, image->transfers, block.bytes));
    set_attributes(image, dataset, attributes);
    H5Dclose(dataset);
    H5Sclose(block.space);
}

static void add_array(struct hdf5_image *image, hid_t group, const char *name, const json_t *array)
{
    const struct block block = block_of(image, array);
    add_dataset(image, group, name, block, NULL);
    free(block.bytes);
}

static void add_dims(struct hdf5_image *image, hid_t group, const struct table *table)
{
    int *const dims = app_new(4 * table->rows, sizeof *dims);
    for (size_t i = 0; i < 4 * table->rows; i++)
        dims[i] = (int)app_integer_at(json_array_get(table->dims, i / 4), i % 4);
    const hsize_t extents[] = {table->rows, 4};
    add_dataset(image, group, "dims",
                (struct block){H5T_NATIVE_INT, H5Screate_simple(2, extents, NULL), dims}, NULL);
    free(dims);
}

static hid_t space_of(const struct table *table, const struct series *series)
{
    size_t shape[MAX_SERIES_RANK];
    const int rank = app_series_shape(table, series, shape);
    return H5Screate_simple(rank, (const hsize_t[]){shape[0], shape[1], shape[2]}, NULL);
}

void app_hdf5_add(struct hdf5_image *image, const struct table *table)
{
    const hid_t group =
        note(image, H5Gcreate2(image->file, table->step, image->names, image->groups, H5P_DEFAULT));
    char *const recipe = json_dumps(table->recipe, JSON_REAL_PRECISION(17));
    set_attributes(
        image, group,
        json_pack("{s:s, s:s}", "command", app_member_text(table->recipe, "command"), "recipe", recipe));
    set_attributes(image, group, json_incref(json_object_get(table->recipe, "parameters")));
    free(recipe);

    const hid_t inputs = note(image, H5Gcreate2(group, "inputs", image->names, image->groups, H5P_DEFAULT));
    add_array(image, inputs, "name", table->configurations);
    add_array(image, inputs, "crc32", table->checksums);
    add_dims(image, inputs, table);
    H5Gclose(inputs);
    for (const struct series *series = table->series; series < table->series + table->count; series++) {
        const hid_t space = space_of(table, series);
        add_dataset(image, group, series->name, (struct block){H5T_NATIVE_DOUBLE, space, series->values},
                    json_incref(series->attributes));
    }
    H5Gclose(group);
}

void app_hdf5_add_chain(struct hdf5_image *image, const char *name, const json_t *chain)
{
    const hid_t group = note(image, H5Gcreate2(image->file, name, image->names, image->groups, H5P_DEFAULT));
    set_attribute(image, group, "first_configuration", json_object_get(chain, "first_configuration"));
    set_attributes(image, group, json_incref(json_object_get(chain, "settings")));
    const char *key = NULL;
    const json_t *values = NULL;
    json_object_foreach (json_object_get(chain, "history"), key, values)
        add_array(image, group, key, values);
    H5Gclose(group);
}

struct hdf5_image *app_hdf5_new(void)
{
    enum {
        GROWTH = 1 << 16,
        CONVERTED_AT_ONCE = 1 << 12 /* the default has a megabyte cleared for each list of texts */
    };
    struct hdf5_image *const image = app_new(1, sizeof *image);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    image->text_type = H5Tcopy(H5T_C_S1);
    image->names = H5Pcreate(H5P_LINK_CREATE);
    image->groups = H5Pcreate(H5P_GROUP_CREATE);
    image->datasets = H5Pcreate(H5P_DATASET_CREATE);
    image->transfers = H5Pcreate(H5P_DATASET_XFER);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    note(image, H5Tset_size(image->text_type, H5T_VARIABLE));
    note(image, H5Tset_cset(image->text_type, H5T_CSET_UTF8));
    note(image, H5Pset_char_encoding(image->names, H5T_CSET_UTF8));
    note(image, H5Pset_obj_track_times(image->groups, false));
    note(image, H5Pset_obj_track_times(image->datasets, false));
    note(image, H5Pset_buffer(image->transfers, CONVERTED_AT_ONCE, NULL, NULL));
    note(image, H5Pset_fapl_core(access, GROWTH, false));
    /* HDF5 first tries to open a file of the name, and this one cannot exist. */
    image->file = note(image, H5Fcreate("/dev/null/" HDF5_FILE, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    H5Pclose(access);
    set_attributes(image, image->file, app_json_stored(EXPORT_SCHEMA));
    return image;
}

bool app_hdf5_fill(FILE *file, void *context)
{
    struct hdf5_image *const image = context;
    note(image, H5Fflush(image->file, H5F_SCOPE_GLOBAL));
    const ssize_t size = H5Fget_file_image(image->file, NULL, 0);
    if (image->failed || size < 0)
        return false;
    void *const bytes = app_new((size_t)size, 1);
    const bool done = H5Fget_file_image(image->file, bytes, (size_t)size) == size &&
                      fwrite(bytes, (size_t)size, 1, file) == 1;
    free(bytes);
    return done;
}

void app_hdf5_free(struct hdf5_image *image)
{
    H5Fclose(image->file);
    H5Tclose(image->text_type);
    H5Pclose(image->names);
    H5Pclose(image->groups);
    H5Pclose(image->datasets);
    H5Pclose(image->transfers);
    free(image);
}
