/* Looking for motion is most of what a quiet MJPEG camera costs, and needs only each block's first
 * coefficient. libjpeg decodes the other 63 one by one even when it drops them; this steps over
 * several at a time. The coding is that of ITU-T T.81, annex F. */
#include "image/block_means.h"

#include <glib.h>
#include <string.h>

enum {
    INDEX_BITS = 11,
    LONGEST_CODE = 16,
    END_OF_BLOCK = DCTSIZE2,   /* as a number of coefficients to advance by */
    SIXTEEN_ZEROS = 0xf0,      /* a symbol */
    OVERRUN_BYTES = 4096,      /* more than the longest MCU, after which the end is checked */
    PLAUSIBLE_LEVEL = 3 * 128, /* libjpeg wraps around some way beyond this */
};

/* Passes one or more symbols, and the bits of their values. */
typedef struct {
    uint8_t bits;        /* 0 if the index is too short to hold the code */
    uint8_t advance;     /* coefficients */
    uint8_t before_last; /* the advance of all but the last symbol */
    uint8_t value_bits;  /* of the last symbol */
} Step;

typedef struct {
    const JHUFF_TBL *codes;
    Step one[1 << INDEX_BITS];
    Step many[1 << INDEX_BITS]; /* only for AC coefficients */
} Table;

typedef struct {
    const uint8_t *next;
    uint64_t bits; /* from the top down */
    unsigned count;
} Bits;

/* A block's place in an MCU, the group of blocks that a scan repeats. */
typedef struct {
    const Table *dc, *ac;
    int x, y; /* -1 for chroma */
} Block;

typedef struct {
    Table dc[NUM_HUFF_TBLS], ac[NUM_HUFF_TBLS];
    Block blocks[D_MAX_BLOCKS_IN_MCU];
    int block_count, mcu_width, mcu_height, mcus_across, quantum;
    Target to;
} Scan;

static Step step_of(int code_bits, int symbol) {
    int value_bits = symbol & 15;
    bool ends_block = value_bits == 0 && symbol != SIXTEEN_ZEROS;
    return (Step){code_bits + value_bits, ends_block ? END_OF_BLOCK : (symbol >> 4) + 1, 0,
                  value_bits};
}

/* libjpeg has checked that the codes fit their lengths. */
static void index_codes(Table *table, const JHUFF_TBL *codes) {
    table->codes = codes;
    const UINT8 *symbol = codes->huffval;
    Step *entry = table->one;
    for (int length = 1; length <= INDEX_BITS; length++)
        for (int i = 0; i < codes->bits[length]; i++, symbol++)
            for (int tail = 0; tail < 1 << (INDEX_BITS - length); tail++)
                *entry++ = step_of(length, *symbol);
}

static void chain_codes(Table *table) {
    for (unsigned index = 0; index < 1 << INDEX_BITS; index++) {
        Step all = table->one[index];
        while (all.bits && all.bits < INDEX_BITS && all.advance < END_OF_BLOCK) {
            Step next = table->one[(index << all.bits) % (1 << INDEX_BITS)];
            if (!next.bits || all.bits + next.bits - next.value_bits > INDEX_BITS)
                break;
            all = (Step){all.bits + next.bits, all.advance + next.advance, all.advance};
        }
        table->many[index] = all;
    }
}

/* For any code, however long. */
static Step search_codes(const JHUFF_TBL *codes, uint64_t bits) {
    unsigned first_code = 0, first_symbol = 0;
    for (int length = 1; length <= LONGEST_CODE; length++) {
        unsigned rank = (unsigned)(bits >> (64 - length)) - first_code;
        if (rank < codes->bits[length])
            return step_of(length, codes->huffval[first_symbol + rank]);
        first_symbol += codes->bits[length];
        first_code = (first_code + codes->bits[length]) << 1;
    }
    return (Step){};
}

/* Leaves at least 56 bits, without a branch. */
static inline void refill(Bits *in) {
    uint64_t word;
    memcpy(&word, in->next, sizeof word);
    in->bits |= GUINT64_FROM_BE(word) >> in->count;
    in->next += (63 - in->count) / 8;
    in->count |= 56;
}

static inline void consume(Bits *in, Step step) {
    in->bits <<= step.bits;
    in->count -= step.bits;
}

/* Passes a block, and gives the change of its DC coefficient. False at a code that is none. */
static inline bool pass_block(Bits *in, const Block *block, int *change) {
    refill(in);
    Step step = block->dc->one[in->bits >> (64 - INDEX_BITS)];
    if (G_UNLIKELY(!step.bits) && !(step = search_codes(block->dc->codes, in->bits)).bits)
        return false;
    int range = 1 << step.value_bits, value = (int)(in->bits >> (64 - step.bits)) & (range - 1);
    *change = value < range / 2 ? value - range + 1 : value;
    consume(in, step);

    for (int at = 1; at < DCTSIZE2; at += step.advance) {
        step = block->ac->many[in->bits >> (64 - INDEX_BITS)]; /* a step leaves 25 bits or more */
        refill(in);
        /* A full block has no end code, so a chain could run on into the next. */
        if (G_UNLIKELY(!step.bits || at + step.before_last >= DCTSIZE2) &&
            !(step = search_codes(block->ac->codes, in->bits)).bits)
            return false;
        consume(in, step);
    }
    return true;
}

/* The MCUs from one restart marker to the next. */
static bool read_interval(const Scan *scan, const uint8_t *bytes, size_t length, int first,
                          int count) {
    Bits in = {bytes};
    Target to = scan->to;
    int64_t dc = 0;
    int column = first % scan->mcus_across, row = first / scan->mcus_across;
    for (; count > 0; count--) {
        for (const Block *block = scan->blocks; block < scan->blocks + scan->block_count; block++) {
            int change;
            if (!pass_block(&in, block, &change))
                return false;
            if (block->x < 0)
                continue;
            dc += change;
            int64_t level = (dc * scan->quantum + 4) >> 3;
            if (level < -PLAUSIBLE_LEVEL || level > PLAUSIBLE_LEVEL)
                return false;
            int x = column * scan->mcu_width + block->x, y = row * scan->mcu_height + block->y;
            if (x < to.width && y < to.height)
                to.pixels[(size_t)y * to.stride + x] = CLAMP(level + 128, 0, 255);
        }
        if ((size_t)(in.next - bytes) * 8 - in.count > length * 8)
            return false;
        if (++column == scan->mcus_across) {
            column = 0;
            row++;
        }
    }
    return true;
}

/* Copies up to the next marker, without the zero that follows each 0xff, and moves past it.
 * Returns the marker, or 0 at the end. */
static int unstuff(const uint8_t **from, const uint8_t *end, uint8_t *to, size_t *length) {
    for (*length = 0;; to[(*length)++] = 0xff) {
        const uint8_t *mark = memchr(*from, 0xff, end - *from);
        mark = mark ? mark : end;
        memcpy(to + *length, *from, mark - *from);
        *length += mark - *from;
        while (mark < end && *mark == 0xff)
            mark++;
        *from = mark < end ? mark + 1 : end;
        if (mark == end || *mark != 0)
            return mark == end ? 0 : *mark;
    }
}

static bool is_usual(j_decompress_ptr codec) {
    const jpeg_component_info *luma = codec->comp_info;
    return !codec->arith_code && !jpeg_has_multiple_scans(codec) &&
           (codec->jpeg_color_space == JCS_YCbCr || codec->jpeg_color_space == JCS_GRAYSCALE) &&
           luma->h_samp_factor == codec->max_h_samp_factor &&
           luma->v_samp_factor == codec->max_v_samp_factor && codec->cur_comp_info[0] == luma &&
           luma->quant_table->quantval[0] <= G_MAXINT16;
}

static void plan_scan(j_decompress_ptr codec, Scan *scan) {
    const jpeg_component_info *luma = codec->comp_info;
    scan->block_count = codec->blocks_in_MCU;
    scan->mcu_width = luma->MCU_width;
    scan->mcu_height = luma->MCU_height;
    scan->mcus_across = (int)codec->MCUs_per_row;
    scan->quantum = luma->quant_table->quantval[0];
    for (int i = 0; i < scan->block_count; i++) {
        const jpeg_component_info *component = codec->cur_comp_info[codec->MCU_membership[i]];
        Table *dc = &scan->dc[component->dc_tbl_no], *ac = &scan->ac[component->ac_tbl_no];
        if (!dc->codes)
            index_codes(dc, codec->dc_huff_tbl_ptrs[component->dc_tbl_no]);
        if (!ac->codes) {
            index_codes(ac, codec->ac_huff_tbl_ptrs[component->ac_tbl_no]);
            chain_codes(ac);
        }
        scan->blocks[i] = i < luma->MCU_blocks
                              ? (Block){dc, ac, i % luma->MCU_width, i / luma->MCU_width}
                              : (Block){dc, ac, -1, -1};
    }
}

bool read_block_means(j_decompress_ptr codec, Target to) {
    if (!is_usual(codec))
        return false;
    g_autofree Scan *scan = g_new0(Scan, 1);
    scan->to = to;
    plan_scan(codec, scan);

    const uint8_t *from = codec->src->next_input_byte, *end = from + codec->src->bytes_in_buffer;
    g_autofree uint8_t *bytes = g_malloc0(end - from + OVERRUN_BYTES);
    int total = scan->mcus_across * ((to.height + scan->mcu_height - 1) / scan->mcu_height);
    int interval = codec->restart_interval ? (int)codec->restart_interval : total;
    for (int first = 0; first < total; first += interval) {
        size_t length;
        int marker = unstuff(&from, end, bytes, &length);
        bool in_step = first + interval >= total || marker == JPEG_RST0 + first / interval % 8;
        if (!in_step || !read_interval(scan, bytes, length, first, MIN(interval, total - first)))
            return false;
    }
    return true;
}
