package shop;

import io.pgas.Pgas;
import io.pgas.collections.GlobalTopic;
import io.pgas.collections.Subscription;
import io.pgas.jackson.JacksonCodecs;
import java.util.concurrent.CountDownLatch;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;

/** An application with logins, a cache, a scheduled job and events. {@code shop.fault} breaks it, for the test's controls. */
@SpringBootApplication
@EnableCaching
@EnableScheduling
public class Shop {
    static final CountDownLatch CLOSING = new CountDownLatch(1);

    public static void main(String[] arguments) {
        Environment environment = SpringApplication.run(Shop.class, arguments).getEnvironment();
        System.out.println("ready " + environment.getProperty("local.server.port"));
    }

    @EventListener(ContextClosedEvent.class)
    void closing() {
        CLOSING.countDown();
    }

    @Bean
    UserDetailsService users() {
        return name -> User.withUsername(name).password("{noop}secret").build();
    }

    @Bean
    GlobalTopic<Model.Sale> sales(Pgas pgas) {
        return GlobalTopic.open(pgas, "sales", JacksonCodecs.of("sale", Model.Sale.class));
    }

    @Bean
    Subscription listener(GlobalTopic<Model.Sale> sales, Environment environment) {
        boolean deaf = "deaf".equals(environment.getProperty("shop.fault"));
        return sales.subscribe(sale -> {
            if (!deaf || sale.number() != 2) {
                System.out.println("heard " + sale.number());
            }
        });
    }
}
