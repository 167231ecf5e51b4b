/** The JSON codec, and the settings of its mapper. */
package io.pgas.jackson.internal;
