/* Gauge fields in MILC, NERSC, ILDG/SciDAC, openQCD and DDalphaAMG files. */
#ifndef LATTASK_GAUGE_FILE_H
#define LATTASK_GAUGE_FILE_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_gauge_file lattask_gauge_file;

typedef enum lattask_format {
    LATTASK_FORMAT_ILDG,
    LATTASK_FORMAT_MILC,
    LATTASK_FORMAT_NERSC,
    LATTASK_FORMAT_SCIDAC, /* read only: the ILDG files that lattask writes are SciDAC files too */
    LATTASK_FORMAT_OPENQCD,
    LATTASK_FORMAT_DDALPHAAMG, /* read only */
} lattask_format;

typedef struct lattask_checksum {
    const char *name; /* such as "milc_sum29" */
    uint32_t value;   /* computed from the data */
} lattask_checksum;

typedef struct lattask_gauge_file_info {
    lattask_format format;
    int dims[4];
    int bits;
    int checksum_count; /* 0 until the links are read, and where the format has none */
    lattask_checksum checksums[2];
    const char *warning;      /* what reading changed, could not verify or was told to ignore; or NULL */
    const char *logical_name; /* ILDG's logical file name; NULL where the file has none */
} lattask_gauge_file_info;

typedef struct lattask_gauge_read_options {
    size_t size;
    bool reunitarize;
    bool ignore_checksum; /* a wrong checksum, or plaquette or trace in the header, is only a warning */
    char reserved[6];
} lattask_gauge_read_options;

#define LATTASK_GAUGE_READ_OPTIONS                                                                           \
    {                                                                                                        \
        sizeof(lattask_gauge_read_options), true, false,                                                     \
        {                                                                                                    \
            0                                                                                                \
        }                                                                                                    \
    }

typedef struct lattask_gauge_write_options {
    size_t size;
    lattask_format format;
    int bits; /* 32 or 64; 0 is the most that the format holds, which is all that MILC and openQCD take */
    /* NULL, or up to 1024 printable ASCII characters with no blank at either end. Only ILDG files keep it. */
    const char *logical_name;
} lattask_gauge_write_options;

#define LATTASK_GAUGE_WRITE_OPTIONS                                                                          \
    {                                                                                                        \
        sizeof(lattask_gauge_write_options), LATTASK_FORMAT_ILDG, 0, NULL                                    \
    }

/* "ildg", "milc", "nersc", "scidac", "openqcd" or "ddalphaamg" */
const char *lattask_format_name(lattask_format format);

/* Finds the format from the content and checks the header against the file's size. Needs no runtime. */
lattask_status lattask_gauge_file_open(const char *path, lattask_gauge_file **file);

/* The same with the extents x, y, z, t, which a file that lacks them needs and any other must have. NULL
 * gives none. Missing or contradicted extents are LATTASK_ERROR_ARGUMENT. */
lattask_status lattask_gauge_file_open_as(const char *path, const int dims[4], lattask_gauge_file **file);

void lattask_gauge_file_close(lattask_gauge_file *file);

/* Lives as long as the file is open. Reading may correct openQCD to DDalphaAMG, or the reverse. */
const lattask_gauge_file_info *lattask_gauge_file_describe(const lattask_gauge_file *file);

/* Makes a double-precision gauge field on a lattice of the file's extents, and waits until it is verified. */
lattask_status lattask_gauge_file_read(lattask_gauge_file *file, lattask_lattice *lattice,
                                       const lattask_gauge_read_options *options, lattask_field **gauge);

/* Waits until the file has been read back and is whole under its name. On failure, what was at `path` stays
 * as it was. */
lattask_status lattask_gauge_file_write(lattask_field *gauge, const char *path,
                                        const lattask_gauge_write_options *options);

/* Waits for the checksums that such a file would have, and writes nothing. Those that its format lacks have a
 * name of NULL. */
lattask_status lattask_gauge_file_checksums(lattask_field *gauge, const lattask_gauge_write_options *options,
                                            lattask_checksum checksums[2]);

LATTASK_END_DECLARATIONS

#endif
