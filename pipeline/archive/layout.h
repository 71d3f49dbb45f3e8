/* The names and sizes that docs/archive-format.md fixes. */
#ifndef VIGIL_ARCHIVE_LAYOUT_H
#define VIGIL_ARCHIVE_LAYOUT_H

#define FORMAT_FILE "format"
#define FORMAT_NAME "vigil-archive "
#define FORMAT_VERSION "1"
#define FORMAT_TEXT FORMAT_NAME FORMAT_VERSION "\n"

#define INDEX_FILE "index.db"
#define BACKUP_FILE "backup-of"
#define ZONES_FILE "zones.yaml"
#define PACKS_FOLDER "packs"
#define PACK_SUFFIX ".pack"
#define UNFINISHED_SUFFIX ".unfinished"
#define REFERENCE_PREFIX "blob:"

/* Of a blob's plain bytes. Only its last chunk is shorter. */
constexpr int CHUNK_SIZE = 256 * 1024;

#endif
