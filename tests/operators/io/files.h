/* Gauge files as bytes: built apart from the library's writers, edited, and given to its reader. All memory
 * lasts until the test ends. */
#ifndef LATTASK_TESTS_IO_FILES_H
#define LATTASK_TESTS_IO_FILES_H

#include "tests/support/fixtures.h"

enum { SITE_REALS = 72, VOLUME = 4 * 6 * 8 * 10, REALS = VOLUME * SITE_REALS };
extern const int DIMS[4];

typedef struct blob {
    unsigned char *bytes;
    size_t size;
} blob;

blob copy_of(const void *bytes, size_t size);
blob text_blob(const char *text);
blob join(blob first, blob second);
blob head(blob whole, size_t size);
bool same_bytes(blob first, blob second);

/* The first occurrence, which must exist. */
size_t position(blob whole, const char *text);
blob replace(blob whole, const char *old_text, const char *new_text);

blob load(const char *path);

/* Gives the path, in the scratch folder. */
const char *save(const char *name, blob content);
int files_in_scratch_folder(void);

/* Stands in for a full disk. Check nothing in between: the log may be a file too. */
void limit_file_size(size_t bytes);
void lift_file_size_limit(void);

/* The links of a seeded, rough field on DIMS; always the same, and the caller's to change. */
double *sample_links(void);
lattask_field *field_of(setting on, const double *links);

typedef struct encoding {
    int rows;
    int bits;
    bool big_endian;
} encoding;

void put_integer(unsigned char *bytes, uint64_t value, size_t size, bool big_endian);
blob encode_links(const double *links, encoding as);

/* `order`, if not NULL, is the site list. */
blob milc_file(const double *links, encoding as, const uint32_t *order);

/* With the true plaquette and link trace, unless `means` gives their lines. */
blob nersc_file(const double *links, encoding as, const char *means);

/* A file of openQCD or DDalphaAMG, with the reference's plaquette. */
blob headed_file(ref_field gauge, lattask_format format, bool big_endian);

/* The field with the time links of its last time slice times a factor. */
ref_field with_boundary(ref_field gauge, double factor);

uint32_t rotate_left(uint32_t word, size_t by);

blob lime_record(const char *type, blob data);
blob xml_record(const char *type, const char *body);

typedef struct lime_parts {
    blob file, field, format, data, checksum; /* whole records */
} lime_parts;

lime_parts lime_records(const double *links, encoding as, const char *data_type);

/* The records that the letters name, in their order: f(ile), r(ecord), i(ldg-format), d(ata), c(hecksum), and
 * u for one of an unknown type. */
blob lime_file(lime_parts parts, const char *letters);

/* Edits the text in a whole record. */
blob replace_in_record(blob record, const char *old_text, const char *new_text);

typedef struct reading {
    lattask_status status;
    bool opened;
    const char *message; /* the error or the warning; empty where there is none */
    lattask_gauge_file_info info;
    lattask_field *gauge;
    double *links;
} reading;

/* Both without reunitarizing. */
lattask_gauge_read_options strict(void);
lattask_gauge_read_options lenient(void);

/* On a lattice of the file's extents, cut along z and t. */
reading read_path(const char *path, lattask_gauge_read_options options);
reading read_blob(blob content, lattask_gauge_read_options options);

/* With extents that are given, unless they are NULL. */
reading read_as(const char *path, const int dims[4], lattask_gauge_read_options options);

/* The file gives `links`, as far as its encoding keeps them, and a warning with this text, or none for NULL.
 */
reading check_reads(blob content, const double *links, encoding as, const char *warning);
reading check_reading(reading got, const double *links, encoding as, const char *warning);

/* NULL is no name. */
bool has_logical_name(lattask_gauge_file_info info, const char *name);

/* The message starts with the path and holds `cause`. */
void check_refused_at_open(blob content, const char *cause);
void check_refused(blob content, lattask_gauge_read_options options, lattask_status status,
                   const char *cause);

#endif
