/** The built-in codecs, whose encodings are stored formats, and the checks on any codec's bytes. */
package io.pgas.collections.internal.codec;
