/* The ioctls of a console's key map, font and speaker, and the commands of ATA drives. */
#include "ioctl_sweep.h"

#include <linux/hdreg.h>
#include <linux/kd.h>

static void probe_key_map(void)
{
    for (unsigned type = 0; type <= 16; type++)
        for (unsigned value = 0; value < 256; value += 39)
            probe_outcomes(type % 2 ? KDGKBENT : KDSKBENT,
                           &(struct kbentry){type + value, value, type << 8 | value},
                           sizeof(struct kbentry));
    probe_outcomes(KDGKBENT, "\1\1", 2);
    probe_outcomes(KDSKBENT, "\1\1", 2);
    probe_outcomes(KDGKBSENT, "\0abc", 5);
    probe_ioctl(KDGKBSENT, sizeof(struct kbsentry));
    probe_ioctl(KDSKBSENT, sizeof(struct kbsentry));
    probe_ioctl(KDSETKEYCODE, sizeof(struct kbkeycode));
    probe_change(0, KDGETKEYCODE, &(struct kbkeycode){1, 2}, &(struct kbkeycode){1, 3},
                 sizeof(struct kbkeycode));
}

static void probe_diacritics(void)
{
    static struct kbdiacrs table;

    for (unsigned i = 0; i < COUNT(table.kbdiacr); i++)
        table.kbdiacr[i] = (struct kbdiacr){i, '\'', '\\'};
    for (table.kb_cnt = 255; table.kb_cnt <= 257; table.kb_cnt++)
        probe_outcomes(KDGKBDIACR, &table, sizeof table);
    probe_ioctl(KDSKBDIACR, sizeof table);
    probe_ioctl(KDGKBDIACRUC, sizeof(struct kbdiacrsuc));
    probe_ioctl(KDSKBDIACRUC, sizeof(struct kbdiacrsuc));
}

static void probe_fonts(void)
{
    void *glyphs = filled(DISTINCT, 128);

    for (unsigned operation = 0; operation <= KD_FONT_OP_COPY + 1; operation++) {
        struct console_font_op font = {operation, operation, 9, 10, 2, glyphs};
        probe_outcomes(KDFONTOP, &font, sizeof font);
    }
    for (size_t length = 30; length <= 32; length++) {
        struct console_font_op named = {KD_FONT_OP_SET_DEFAULT, .data = filled(ZEROS, 40)};

        memset(named.data, 'a', length);
        probe_outcomes(KDFONTOP, &named, sizeof named);
    }
    probe_outcomes(GIO_FONTX, &(struct consolefontdesc){1, 8, glyphs},
                   sizeof(struct consolefontdesc));
    probe_change(0, GIO_UNIMAP, &(struct unimapdesc){2, glyphs}, &(struct unimapdesc){1, glyphs},
                 sizeof(struct unimapdesc));
    probe_change(-ENOMEM, GIO_UNIMAP, &(struct unimapdesc){2, glyphs},
                 &(struct unimapdesc){9, glyphs}, sizeof(struct unimapdesc));
}

static void probe_drive_commands(void)
{
    for (unsigned command = 0; command < 256; command++)
        PROBE(command % 3 ? 0 : -EIO, SYS_ioctl, -1, HDIO_DRIVE_CMD,
              at_page_end((uint8_t[516]){command, 1, 2, command % 2}, 516));
    probe_ioctl(HDIO_DRIVE_CMD, 4);
}

void probes(void)
{
    static const unsigned long tones[] = {0, 1, 0x10000, 0x10001, 0x640400, -1UL};

    probe_key_map();
    probe_diacritics();
    probe_fonts();
    probe_drive_commands();
    for (size_t i = 0; i < COUNT(tones); i++) {
        PROBE(0, SYS_ioctl, -1, KDMKTONE, tones[i]);
        PROBE(0, SYS_ioctl, -1, KDSIGACCEPT, tones[i]);
    }
}
