/* Gauge files as bytes, with each checksum computed as its definition reads. */
#include "tests/operators/io/files.h"

#include "tests/reference/gauge.h"

#include <zlib.h>

#include <dirent.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { LIME_HEADER = 144 };

const int DIMS[4] = {4, 6, 8, 10};

/* With a NUL after it, for the tests that look at text. */
static blob zeros(size_t size)
{
    return (blob){test_alloc(size + 1, 1), size};
}

blob copy_of(const void *bytes, size_t size)
{
    const blob copy = zeros(size);
    memcpy(copy.bytes, bytes, size);
    return copy;
}

blob text_blob(const char *text)
{
    return copy_of(text, strlen(text));
}

blob join(blob first, blob second)
{
    const blob both = zeros(first.size + second.size);
    memcpy(both.bytes, first.bytes, first.size);
    memcpy(both.bytes + first.size, second.bytes, second.size);
    return both;
}

blob head(blob whole, size_t size)
{
    REQUIRE(size <= whole.size);
    return copy_of(whole.bytes, size);
}

bool same_bytes(blob first, blob second)
{
    return first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0;
}

size_t position(blob whole, const char *text)
{
    const unsigned char *found = memmem(whole.bytes, whole.size, text, strlen(text));
    REQUIRE(found != NULL);
    return (size_t)(found - whole.bytes);
}

blob replace(blob whole, const char *old_text, const char *new_text)
{
    const size_t start = position(whole, old_text);
    const size_t end = start + strlen(old_text);
    return join(join(head(whole, start), text_blob(new_text)), (blob){whole.bytes + end, whole.size - end});
}

blob load(const char *path)
{
    struct stat status;
    REQUIRE(stat(path, &status) == 0);
    const blob content = zeros((size_t)status.st_size);
    FILE *file = fopen(path, "rb");
    REQUIRE(file != NULL);
    CHECK(fread(content.bytes, 1, content.size, file) == content.size);
    CHECK(fclose(file) == 0);
    return content;
}

const char *save(const char *name, blob content)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file != NULL);
    CHECK(fwrite(content.bytes, 1, content.size, file) == content.size);
    CHECK(fclose(file) == 0);
    return path;
}

int files_in_scratch_folder(void)
{
    DIR *folder = opendir(scratch_folder());
    REQUIRE(folder != NULL);
    int count = 0;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(folder);
    return count;
}

static struct rlimit usual_file_size;

void limit_file_size(size_t bytes)
{
    REQUIRE(getrlimit(RLIMIT_FSIZE, &usual_file_size) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual_file_size.rlim_max}) == 0);
}

void lift_file_size_limit(void)
{
    REQUIRE(setrlimit(RLIMIT_FSIZE, &usual_file_size) == 0);
}

double *sample_links(void)
{
    double *links = test_alloc(REALS, sizeof *links);
    lattask_field *gauge = make_gauge(make_setting(DIMS, 1, 1, LATTASK_DOUBLE));
    for (uint32_t sweep = 0; sweep < 2; sweep++)
        REQUIRE_OK(lattask_heat_bath(gauge, 5.7, 11, sweep));
    REQUIRE_OK(lattask_field_export(gauge, links, REALS * sizeof(double), NULL));
    return links;
}

lattask_field *field_of(setting on, const double *links)
{
    lattask_field *gauge = make_gauge(on);
    REQUIRE_OK(lattask_field_import(gauge, links, REALS * sizeof(double), NULL));
    return gauge;
}

void put_integer(unsigned char *bytes, uint64_t value, size_t size, bool big_endian)
{
    for (size_t i = 0; i < size; i++)
        bytes[big_endian ? size - 1 - i : i] = (unsigned char)(value >> (8 * i));
}

static size_t stored_count(encoding as)
{
    return (size_t)as.rows * 6 * 4 * VOLUME;
}

/* The bits of the file's number `index`. */
static uint64_t stored_bits(const double *links, encoding as, size_t index)
{
    const size_t per_link = (size_t)as.rows * 6;
    const union {
        double value;
        uint64_t bits;
    } wide = {links[index / per_link * 18 + index % per_link]};
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)wide.value};
    return as.bits == 64 ? wide.bits : narrow.bits;
}

static uint32_t stored_word(const double *links, encoding as, size_t index)
{
    const uint64_t bits = stored_bits(links, as, index);
    return (uint32_t)(bits + (bits >> 32));
}

uint32_t rotate_left(uint32_t word, size_t by)
{
    return by == 0 ? word : (word << by) | (word >> (32 - by));
}

blob encode_links(const double *links, encoding as)
{
    const size_t size = (size_t)as.bits / 8;
    const blob payload = zeros(stored_count(as) * size);
    for (size_t i = 0; i < stored_count(as); i++)
        put_integer(payload.bytes + i * size, stored_bits(links, as, i), size, as.big_endian);
    return payload;
}

blob milc_file(const double *links, encoding as, const uint32_t *order)
{
    const blob header = zeros(96 + (order ? 4 * VOLUME : 0));
    put_integer(header.bytes, as.bits == 32 ? 20103 : 20104, 4, as.big_endian);
    for (size_t mu = 0; mu < 4; mu++)
        put_integer(header.bytes + 4 + 4 * mu, (uint64_t)DIMS[mu], 4, as.big_endian);
    if (order) {
        double *listed = test_alloc(REALS, sizeof *listed);
        put_integer(header.bytes + 84, 1, 4, as.big_endian);
        for (size_t place = 0; place < VOLUME; place++) {
            put_integer(header.bytes + 88 + 4 * place, order[place], 4, as.big_endian);
            memcpy(listed + place * SITE_REALS, links + order[place] * SITE_REALS,
                   SITE_REALS * sizeof *links);
        }
        links = listed;
    }
    uint32_t sum29 = 0, sum31 = 0;
    for (size_t i = 0; i < REALS; i++) {
        sum29 ^= rotate_left(stored_word(links, as, i), i % 29);
        sum31 ^= rotate_left(stored_word(links, as, i), i % 31);
    }
    put_integer(header.bytes + header.size - 8, sum29, 4, as.big_endian);
    put_integer(header.bytes + header.size - 4, sum31, 4, as.big_endian);
    return join(header, encode_links(links, as));
}

blob nersc_file(const double *links, encoding as, const char *means)
{
    if (!means) {
        const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
        lattask_field *gauge = field_of(on, links);
        const double *plaquettes = measure(on, lattask_plaquette, gauge, 2);
        means = test_format("LINK_TRACE = %.10f\nPLAQUETTE = %.10f\n",
                            *measure(on, lattask_link_trace, gauge, 1), (plaquettes[0] + plaquettes[1]) / 2);
    }
    uint32_t sum = 0;
    for (size_t i = 0; i < stored_count(as); i++)
        sum += stored_word(links, as, i);
    const char *header =
        test_format("BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE%s\n"
                    "DIMENSION_1 = 4\nDIMENSION_2 = 6\nDIMENSION_3 = 8\nDIMENSION_4 = 10\n"
                    "CHECKSUM = %x\n%sFLOATING_POINT = IEEE%d%s\nEND_HEADER\n",
                    as.rows == 3 ? "_3x3" : "", sum, means, as.bits, as.big_endian ? "BIG" : "LITTLE");
    return join(text_blob(header), encode_links(links, as));
}

static void put_doubles(blob *file, const void *values, size_t count, bool big_endian)
{
    for (size_t i = 0; i < count; i++, file->size += 8) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)values + 8 * i, 8);
        put_integer(file->bytes + file->size, bits, 8, big_endian);
    }
}

static void put_odd_sites(blob *file, ref_field gauge, bool big_endian)
{
    static const int directions[] = {3, 0, 1, 2};
    const int *dims = gauge.dims;
    for (size_t i = 0; i < gauge.volume; i++) {
        const ref_site zyxt = ref_site_at((const int[]){dims[2], dims[1], dims[0], dims[3]}, i);
        const ref_site site = {{zyxt.x[2], zyxt.x[1], zyxt.x[0], zyxt.x[3]}};
        for (int k = 0; k < 8 && ref_parity(site) == 1; k++) {
            const int mu = directions[k / 2];
            put_doubles(file, &gauge.links[ref_index(dims, ref_shifted(dims, site, mu, -(k % 2)))][mu], 18,
                        big_endian);
        }
    }
}

blob headed_file(ref_field gauge, lattask_format format, bool big_endian)
{
    const bool is_openqcd = format == LATTASK_FORMAT_OPENQCD;
    const int *dims = gauge.dims;
    const int extents[] = {dims[3], dims[is_openqcd ? 0 : 2], dims[1], dims[is_openqcd ? 2 : 0]};
    blob file = {zeros(24 + 576 * gauge.volume).bytes, 16};
    for (size_t i = 0; i < 4; i++)
        put_integer(file.bytes + 4 * i, (uint64_t)extents[i], 4, big_endian);
    double plaquettes[2];
    ref_plaquette(gauge, plaquettes);
    put_doubles(&file, &(double){1.5 * (plaquettes[0] + plaquettes[1])}, 1, big_endian);
    if (is_openqcd)
        put_odd_sites(&file, gauge, big_endian);
    for (size_t i = 0; !is_openqcd && i < 4 * gauge.volume; i++)
        put_doubles(&file, &gauge.links[i / 4][3 - i % 4], 18, big_endian);
    return file;
}

ref_field with_boundary(ref_field gauge, double factor)
{
    const ref_field changed = ref_copy(gauge);
    for (size_t site = gauge.volume - gauge.volume / (size_t)gauge.dims[3]; site < gauge.volume; site++)
        for (size_t i = 3 * 18; i < SITE_REALS; i++)
            changed.values[site * SITE_REALS + i] *= factor;
    return changed;
}

blob lime_record(const char *type, blob data)
{
    const blob record = zeros(LIME_HEADER + (data.size + 7) / 8 * 8);
    put_integer(record.bytes, 0x456789ab, 4, true);
    put_integer(record.bytes + 4, 1, 2, true);
    put_integer(record.bytes + 8, data.size, 8, true);
    memcpy(record.bytes + 16, type, strlen(type) + 1);
    memcpy(record.bytes + LIME_HEADER, data.bytes, data.size);
    return record;
}

blob xml_record(const char *type, const char *body)
{
    return lime_record(type, text_blob(test_format("<?xml version=\"1.0\"?>%s", body)));
}

lime_parts lime_records(const double *links, encoding as, const char *data_type)
{
    const blob payload = encode_links(links, as);
    const size_t size = payload.size / VOLUME;
    uint32_t a = 0, b = 0;
    for (size_t site = 0; site < VOLUME; site++) {
        const uint32_t crc = (uint32_t)crc32_z(0, payload.bytes + site * size, size);
        a ^= rotate_left(crc, site % 29);
        b ^= rotate_left(crc, site % 31);
    }
    return (lime_parts){
        .file = xml_record("scidac-private-file-xml",
                           "<scidacFile><dims>4 6 8 10 </dims><volfmt>0</volfmt></scidacFile>"),
        .field =
            xml_record("scidac-private-record-xml",
                       test_format("<scidacRecord><datatype>ColorMatrix</datatype><precision>%c</precision>"
                                   "<typesize>%zu</typesize><datacount>4</datacount></scidacRecord>",
                                   as.bits == 64 ? 'D' : 'F', size / 4)),
        .format = xml_record("ildg-format",
                             test_format("<ildgFormat><field>su3gauge</field>%s<precision>%d</precision>"
                                         "<lx>4</lx><ly>6</ly><lz>8</lz><lt>10</lt></ildgFormat>",
                                         as.rows == 2 ? "<rows>2</rows>" : "", as.bits)),
        .data = lime_record(data_type, payload),
        .checksum =
            xml_record("scidac-checksum",
                       test_format("<scidacChecksum><suma>%x</suma><sumb>%x</sumb></scidacChecksum>", a, b)),
    };
}

blob lime_file(lime_parts parts, const char *letters)
{
    static const char known[] = "fridcu";
    const blob records[] = {parts.file, parts.field,    parts.format,
                            parts.data, parts.checksum, lime_record("notes", text_blob("<lx>2</lx>"))};
    blob file = zeros(0);
    for (; *letters; letters++)
        file = join(file, records[strchr(known, *letters) - known]);
    return file;
}

blob replace_in_record(blob record, const char *old_text, const char *new_text)
{
    const char *start = (const char *)record.bytes;
    return lime_record(start + 16, replace(text_blob(start + LIME_HEADER), old_text, new_text));
}

lattask_gauge_read_options strict(void)
{
    lattask_gauge_read_options options = LATTASK_GAUGE_READ_OPTIONS;
    options.reunitarize = false;
    return options;
}

lattask_gauge_read_options lenient(void)
{
    lattask_gauge_read_options options = strict();
    options.ignore_checksum = true;
    return options;
}

static void close_file(void *file)
{
    lattask_gauge_file_close(file);
}

static void free_field(void *field)
{
    lattask_field_free(field);
}

reading read_as(const char *path, const int dims[4], lattask_gauge_read_options options)
{
    lattask_gauge_file *file = NULL;
    reading got = {.status = dims ? lattask_gauge_file_open_as(path, dims, &file)
                                  : lattask_gauge_file_open(path, &file)};
    got.opened = got.status == LATTASK_OK;
    if (got.opened) {
        const lattask_gauge_file_info *info = lattask_gauge_file_describe(defer(close_file, file));
        CHECK(info->checksum_count == 0);
        lattask_lattice *lattice = make_setting(info->dims, 2, 2, LATTASK_DOUBLE).lattice;
        got.status = lattask_gauge_file_read(file, lattice, &options, &got.gauge);
        got.info = *info;
    }
    if (got.status != LATTASK_OK) {
        got.message = test_format("%s", lattask_error_message());
        CHECK_THAT(strstr(got.message, path) == got.message, "no path starts \"%s\"", got.message);
        CHECK(got.gauge == NULL);
        return got;
    }
    defer(free_field, got.gauge);
    const size_t count = (size_t)lattask_lattice_volume(lattask_field_lattice(got.gauge)) * SITE_REALS;
    got.message = got.info.warning ? got.info.warning : "";
    got.links = test_alloc(count, sizeof *got.links);
    REQUIRE_OK(lattask_field_export(got.gauge, got.links, count * sizeof(double), NULL));
    return got;
}

reading read_path(const char *path, lattask_gauge_read_options options)
{
    return read_as(path, NULL, options);
}

reading read_blob(blob content, lattask_gauge_read_options options)
{
    return read_path(save("input", content), options);
}

reading check_reads(blob content, const double *links, encoding as, const char *warning)
{
    return check_reading(read_blob(content, strict()), links, as, warning);
}

reading check_reading(reading got, const double *links, encoding as, const char *warning)
{
    CHECK_THAT(got.status == LATTASK_OK, "refused: %s", got.message);
    if (!got.links)
        return got;
    CHECK(memcmp(got.info.dims, DIMS, sizeof DIMS) == 0);
    CHECK(got.info.bits == as.bits);
    if (warning)
        CHECK_CONTAINS(got.message, warning);
    else
        CHECK_THAT(got.info.warning == NULL, "warned: %s", got.message);

    size_t wrong = 0;
    for (size_t i = 0; i < REALS; i++) {
        const bool rebuilt = i % 18 >= (size_t)as.rows * 6;
        if (rebuilt)
            wrong += !(fabs(got.links[i] - links[i]) <= (as.bits == 32 ? 2e-7 : 1e-14));
        else
            wrong += got.links[i] != (as.bits == 32 ? (double)(float)links[i] : links[i]);
    }
    CHECK_THAT(wrong == 0, "%zu numbers are wrong", wrong);
    return got;
}

bool has_logical_name(lattask_gauge_file_info info, const char *name)
{
    return info.logical_name == NULL || name == NULL ? info.logical_name == name
                                                     : strcmp(info.logical_name, name) == 0;
}

static void check_refusal(const reading *got, lattask_status status, const char *cause)
{
    CHECK_THAT(got->status == status, "status %d, not %d for \"%s\"", got->status, status, cause);
    CHECK_CONTAINS(got->message, cause);
}

void check_refused_at_open(blob content, const char *cause)
{
    const reading got = read_blob(content, lenient());
    CHECK(!got.opened);
    check_refusal(&got, LATTASK_ERROR_FORMAT, cause);
}

void check_refused(blob content, lattask_gauge_read_options options, lattask_status status, const char *cause)
{
    const reading got = read_blob(content, options);
    check_refusal(&got, status, cause);
}
