#include "launch/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

Part part_of_text(const char *text) {
    return (Part){text, text ? strlen(text) + 1 : 0};
}

// Each part starts where any type may.
static size_t room_for(size_t size) {
    return (size + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
}

static size_t room_for_parts(const Part *parts) {
    size_t room = 0;
    for (int i = 0; i < PARTS; i++)
        room += room_for(parts[i].size);
    return room;
}

bool message_send(int channel, const void *message, size_t size) {
    const Part *parts = message;
    size_t whole = size + room_for_parts(parts), done = 0;
    char *packed = memcpy(allocate_or_abort(whole), message, size);
    for (size_t i = 0, at = size; i < PARTS; at += room_for(parts[i++].size))
        if (parts[i].size)
            memcpy(packed + at, parts[i].data, parts[i].size);
    for (ssize_t sent = 0; done < whole && sent >= 0; done += sent > 0 ? (size_t)sent : 0)
        sent = TEMP_FAILURE_RETRY(send(channel, packed + done, whole - done, MSG_NOSIGNAL));
    free(packed);
    return done == whole;
}

static bool read_all(int channel, char *into, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t received = TEMP_FAILURE_RETRY(read(channel, into + done, size - done));
        if (received <= 0)
            return false;
        done += (size_t)received;
    }
    return true;
}

bool message_receive(int channel, void *message, size_t size) {
    static char *inbox;
    static size_t capacity;
    if (!read_all(channel, message, size))
        return false;
    Part *parts = message;
    size_t room = room_for_parts(parts);
    if (room > capacity) {
        free(inbox);
        inbox = allocate_or_abort(room);
        capacity = room;
    }
    for (size_t i = 0, at = 0; i < PARTS; at += room_for(parts[i++].size))
        parts[i].data = parts[i].size ? inbox + at : NULL;
    return read_all(channel, inbox, room);
}
