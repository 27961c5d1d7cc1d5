#include "image/image.h"

#include "base/exhaustion.h"
#include "desc/lookup.h"
#include "image/elf_file.h"

struct reader {
    Elf *elf;
    struct image *image;
    uint64_t tags[DT_NUM], gnu_hash;
    const char *strings;
    size_t strings_size;
    Elf_Data *symbols;
    bool is_outline;
};

/* How many bytes of the file follow an address in its segment, and where. */
static uint64_t locate(const struct reader *reader, uint64_t address, uint64_t *offset)
{
    vector_each(segment, &reader->image->segments) {
        uint64_t within = address - segment->address;
        if (address >= segment->address && within < segment->file_size) {
            *offset = segment->offset + within;
            return segment->file_size - within;
        }
    }
    return 0;
}

/* NULL unless all of it is in the file, and within the limit. */
static Elf_Data *chunk(const struct reader *reader, uint64_t address, uint64_t size, Elf_Type type)
{
    uint64_t offset = 0;

    if (size == 0 || size > MAX_ELF_TABLE_SIZE || locate(reader, address, &offset) < size)
        return NULL;
    return elf_getdata_rawchunk(reader->elf, (int64_t)offset, size, type);
}

static const uint32_t *words_at(const struct reader *reader, uint64_t address, uint64_t count)
{
    Elf_Data *data = chunk(reader, address, count * sizeof(uint32_t), ELF_T_WORD);

    return data ? data->d_buf : NULL;
}

static size_t size_of(const struct reader *reader, Elf_Type type)
{
    return gelf_fsize(reader->elf, type, 1, EV_CURRENT);
}

static const char *string_at(const struct reader *reader, uint64_t offset)
{
    return offset < reader->strings_size ? reader->strings + offset : "";
}

static void read_tags(struct reader *reader, uint64_t size)
{
    struct image *image = reader->image;
    Elf_Data *data = chunk(reader, image->dynamic, size, ELF_T_DYN);
    GElf_Dyn entry;

    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag > 0 && entry.d_tag < DT_NUM)
            reader->tags[entry.d_tag] = entry.d_un.d_val;
        if (entry.d_tag == DT_GNU_HASH)
            reader->gnu_hash = entry.d_un.d_ptr;
        if (entry.d_tag == DT_DEBUG)
            image->debug_pointer = image->dynamic + (2 * (uint64_t)i + 1) * image->abi->word_size;
    }
}

/* A GNU hash table gives no count: the last symbol ends the chain that starts latest. */
static uint64_t count_by_gnu_hash(const struct reader *reader)
{
    enum { BUCKETS, FIRST_HASHED, BLOOM_WORDS, HEADER_WORDS = 4 };
    const uint32_t *header = words_at(reader, reader->gnu_hash, HEADER_WORDS);

    if (!header)
        return 0;

    uint64_t at = reader->gnu_hash + HEADER_WORDS * sizeof(uint32_t) +
                  (uint64_t)header[BLOOM_WORDS] * reader->image->abi->word_size;
    const uint32_t *buckets = words_at(reader, at, header[BUCKETS]);
    uint64_t last = 0, offset;

    for (size_t i = 0; buckets && i < header[BUCKETS]; i++)
        last = MAX(last, buckets[i]);
    if (last < header[FIRST_HASHED])
        return header[FIRST_HASHED];

    at += (header[BUCKETS] + last - header[FIRST_HASHED]) * sizeof(uint32_t);
    uint64_t length = MIN(locate(reader, at, &offset), MIN_PAGE_SIZE) / sizeof(uint32_t);
    const uint32_t *chain = words_at(reader, at, length);
    for (size_t i = 0; chain && i < length; i++)
        if (chain[i] & 1)
            return last + i + 1;
    return last + 1;
}

static uint64_t count_symbols(const struct reader *reader)
{
    const uint32_t *hash =
        reader->tags[DT_HASH] ? words_at(reader, reader->tags[DT_HASH], 2) : NULL;

    return hash ? hash[1] : count_by_gnu_hash(reader);
}

static void read_exports(struct reader *reader)
{
    uint64_t size = count_symbols(reader) * size_of(reader, ELF_T_SYM);
    Elf_Data *symbols = chunk(reader, reader->tags[DT_SYMTAB], size, ELF_T_SYM);
    GElf_Sym symbol;

    for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        const char *name = string_at(reader, symbol.st_name);

        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS || *name == '\0' ||
            GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
            continue;
        vector_push(&reader->image->exports,
                    (struct symbol){name, symbol.st_value, symbol.st_size,
                                    type == STT_FUNC || type == STT_GNU_IFUNC,
                                    type == STT_GNU_IFUNC,
                                    .is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK,
                                    .is_variable = type == STT_OBJECT});
    }
}

/* A relocation without an addend keeps it in the place that it relocates. */
static bool read_relocation(const struct reader *reader, Elf_Data *table, int index, GElf_Rela *out)
{
    GElf_Rel plain;

    if (table->d_type == ELF_T_RELA)
        return gelf_getrela(table, index, out);
    if (!gelf_getrel(table, index, &plain))
        return false;
    *out = (GElf_Rela){plain.r_offset, plain.r_info, 0};

    enum got_use use = arch_got_use(reader->image->abi, GELF_R_TYPE(plain.r_info));
    if (use == GOT_IFUNC || use == GOT_THREAD_OFFSET) {
        const uint32_t *addend = words_at(reader, plain.r_offset, 1);
        out->r_addend = addend ? *addend : 0;
    }
    return true;
}

static void read_relocations(struct reader *reader, uint64_t address, uint64_t size, Elf_Type type)
{
    Elf_Data *table = chunk(reader, address, size, type);
    GElf_Rela relocation;
    GElf_Sym symbol;

    for (int i = 0; table && read_relocation(reader, table, i, &relocation); i++) {
        struct got_entry entry = {
            .name = "",
            .address = relocation.r_offset,
            .use = arch_got_use(reader->image->abi, GELF_R_TYPE(relocation.r_info)),
            .addend = (uint64_t)relocation.r_addend};

        if (entry.use == GOT_OTHER)
            continue;
        if (entry.use != GOT_IFUNC && reader->symbols &&
            gelf_getsym(reader->symbols, (int)GELF_R_SYM(relocation.r_info), &symbol)) {
            entry.name = string_at(reader, symbol.st_name);
            entry.is_import = symbol.st_shndx == SHN_UNDEF;
        }
        vector_push(&reader->image->got, entry);
    }
}

/* No hash table need count the imports, so this takes all that could be symbols. */
static Elf_Data *symbols_for_relocations(const struct reader *reader)
{
    uint64_t start = reader->tags[DT_SYMTAB], offset;
    uint64_t size = locate(reader, start, &offset);

    if (reader->tags[DT_STRTAB] > start)
        size = MIN(size, reader->tags[DT_STRTAB] - start);
    return chunk(reader, start, size - size % size_of(reader, ELF_T_SYM), ELF_T_SYM);
}

/* Both kinds of entry begin with their name. */
static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void read_dynamic(struct reader *reader, uint64_t size)
{
    struct image *image = reader->image;
    const uint64_t *tags = reader->tags;

    read_tags(reader, size);
    Elf_Data *strings = chunk(reader, tags[DT_STRTAB], tags[DT_STRSZ], ELF_T_BYTE);
    if (!strings)
        return;
    reader->strings = arena_copy(&image->arena, strings->d_buf, strings->d_size);
    reader->strings_size = strings->d_size;
    image->soname = tags[DT_SONAME] ? string_at(reader, tags[DT_SONAME]) : NULL;
    image->plt_got = tags[DT_PLTGOT];

    read_exports(reader);
    if (reader->is_outline)
        return;
    reader->symbols = symbols_for_relocations(reader);
    read_relocations(reader, tags[DT_RELA], tags[DT_RELASZ], ELF_T_RELA);
    read_relocations(reader, tags[DT_REL], tags[DT_RELSZ], ELF_T_REL);
    read_relocations(reader, tags[DT_JMPREL], tags[DT_PLTRELSZ],
                     tags[DT_PLTREL] == DT_RELA ? ELF_T_RELA : ELF_T_REL);
    vector_sort(&image->exports, compare_names);
    vector_sort(&image->got, compare_names);
}

/* A static program applies its ifuncs' relocations itself, and only a section says where they are.
 */
static void read_static_relocations(struct reader *reader)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
            (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
            read_relocations(reader, header.sh_addr, header.sh_size,
                             header.sh_type == SHT_RELA ? ELF_T_RELA : ELF_T_REL);
}

static struct error *read_tables(struct reader *reader, uint64_t dynamic_size)
{
    UNLESS_EXHAUSTED(reader->image->dynamic ? read_dynamic(reader, dynamic_size)
                                            : read_static_relocations(reader));
    return is_exhausted ? error_new("out of memory") : NULL;
}

static struct error *read_elf(struct reader *reader)
{
    struct image *image = reader->image;
    uint64_t dynamic_size = 0;
    GElf_Ehdr header;
    GElf_Phdr segment;

    if (!reader->elf || !gelf_getehdr(reader->elf, &header))
        return error_new("not an ELF file");
    image->abi = abi_by_elf_machine(header.e_machine, size_of(reader, ELF_T_ADDR));
    if (!image->abi)
        return error_new("built for an ABI that trace does not support");
    image->entry = header.e_entry;

    for (int i = 0; gelf_getphdr(reader->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            vector_push(&image->segments,
                        (struct segment){segment.p_vaddr, segment.p_memsz, segment.p_offset,
                                         segment.p_filesz, segment.p_flags & PF_X});
        if (segment.p_type == PT_TLS) {
            image->tls_size = segment.p_memsz;
            image->tls_alignment = MAX(segment.p_align, 1);
        }
        if (segment.p_type == PT_DYNAMIC) {
            image->dynamic = segment.p_vaddr;
            dynamic_size = segment.p_filesz;
        }
    }
    return read_tables(reader, dynamic_size);
}

static struct error *read_image(int fd, bool is_outline, struct image **image)
{
    struct reader reader = {elf_file_begin(fd), NEW(struct image), .is_outline = is_outline};
    struct error *error = read_elf(&reader);

    elf_end(reader.elf);
    reader.image->references = 1;
    *image = error ? NULL : reader.image;
    if (error)
        image_release(reader.image);
    return error;
}

struct error *image_read(int fd, struct image **image)
{
    return read_image(fd, false, image);
}

struct error *image_read_outline(int fd, struct image **image)
{
    return read_image(fd, true, image);
}

void image_release(struct image *image)
{
    if (!image || --image->references > 0)
        return;
    vector_free(&image->segments);
    vector_free(&image->exports);
    vector_free(&image->got);
    arena_free(&image->arena);
    free(image);
}

static const void *first_named(const void *items, size_t count, size_t size, const char *name)
{
    const char *found = count > 0 ? bsearch(&name, items, count, size, compare_names) : NULL;

    while (found && found > (const char *)items && compare_names(&name, found - size) == 0)
        found -= size;
    return found;
}

const struct symbol *image_export(const struct image *image, const char *name)
{
    return first_named(image->exports.items, image->exports.count, sizeof(struct symbol), name);
}

const struct got_entry *image_got_entry(const struct image *image, const char *name)
{
    return first_named(image->got.items, image->got.count, sizeof(struct got_entry), name);
}
