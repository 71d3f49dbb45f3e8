/* A SOURCE as people write it, taken apart. */
#ifndef VIGIL_SOURCES_ADDRESS_H
#define VIGIL_SOURCES_ADDRESS_H

typedef enum {
    ADDRESS_PATH, /* what it holds is found out when it is read */
    ADDRESS_RTSP,
    ADDRESS_HTTP,
    ADDRESS_OTHER_URL,
    ADDRESS_DEVICE,
    ADDRESS_LAUNCH,
} AddressKind;

typedef struct {
    AddressKind kind;
    char *location; /* a path, a launch line, or a URL without its login */
    char *user, *password;
    char *name; /* NAME=, else the default */
    bool named;
} Address;

/* A relative path is taken to be in `folder`, which may be nullptr. */
Address *address_parse(const char *source, const char *folder);
void address_free(Address *address);

#endif
