/** A rank's settings: read from the environment, a file or a launcher, checked, and given their defaults. */
package io.pgas.internal.config;
