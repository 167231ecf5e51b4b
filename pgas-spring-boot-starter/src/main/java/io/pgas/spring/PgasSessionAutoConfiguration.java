package io.pgas.spring;

import io.pgas.Pgas;
import io.pgas.spring.internal.session.PgasSessionRepository;
import io.pgas.spring.internal.settings.PgasProperties;
import java.time.Duration;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.MapSession;
import org.springframework.session.Session;
import org.springframework.session.SessionIdGenerator;
import org.springframework.session.SessionRepository;
import org.springframework.session.UuidSessionIdGenerator;
import org.springframework.session.config.annotation.web.http.SpringHttpSessionConfiguration;

/**
 * Gives a {@link FindByIndexNameSessionRepository} to a servlet application with Spring Session, unless it has a repository or has set
 * {@code pgas.session.enabled} to false.
 */
@AutoConfiguration(
        after = PgasAutoConfiguration.class,
        beforeName = {
            "org.springframework.boot.session.autoconfigure.SessionAutoConfiguration",
            "org.springframework.boot.session.autoconfigure.SessionsEndpointAutoConfiguration"
        })
@ConditionalOnClass(Session.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean({Pgas.class, PgasProperties.class})
@ConditionalOnMissingBean(SessionRepository.class)
@Conditional(PgasSessionAutoConfiguration.Wanted.class)
@Import(SpringHttpSessionConfiguration.class)
public final class PgasSessionAutoConfiguration {
    PgasSessionAutoConfiguration() {}

    @Bean
    FindByIndexNameSessionRepository<Session> sessionRepository(
            Pgas pgas,
            PgasProperties properties,
            ObjectProvider<SessionIdGenerator> ids,
            ConfigurableListableBeanFactory beans,
            Environment environment) {
        Duration timeout = Stream.of("spring.session.timeout", "server.servlet.session.timeout")
                .map(name -> environment.getProperty(name, "").strip())
                .filter(text -> !text.isEmpty())
                .map(text -> DurationStyle.detectAndParse(text, ChronoUnit.SECONDS))
                .findFirst()
                .orElse(MapSession.DEFAULT_MAX_INACTIVE_INTERVAL);
        return new PgasSessionRepository(
                pgas,
                properties.sessionName(),
                PgasAutoConfiguration.valueCodec(properties, beans),
                ids.getIfAvailable(UuidSessionIdGenerator::getInstance),
                timeout,
                InstantSource.system());
    }

    static final class Wanted implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata annotated) {
            return PgasProperties.isEnabled(context.getEnvironment(), PgasProperties.SESSION_ENABLED);
        }
    }
}
