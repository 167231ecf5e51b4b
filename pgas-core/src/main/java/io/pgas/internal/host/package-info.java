/** A cluster's directory on one host, through which ranks find each other and learn of a death, and its removal. */
package io.pgas.internal.host;
